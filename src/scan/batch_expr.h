/*
 * batch_expr.h
 *	  Evaluates an expression of a scan for a batch of rows.
 */
#ifndef WIDECOL_BATCH_EXPR_H
#define WIDECOL_BATCH_EXPR_H

#include "nodes/execnodes.h"

#include "lsm/sweep.h"

typedef struct BatchExpr BatchExpr;

/* False if it matters when or how often the expression is evaluated. */
extern bool batch_expr_is_possible(Node *expression);

/* Both allocate in CurrentMemoryContext. */
extern BatchExpr *batch_expr_create(ScanState *scan, Expr *expression);
extern BatchExpr *batch_expr_of_column(ScanState *scan, int attnum);

/*
 * A value for each selected row, in turn. They last until the next call, and no longer than the
 * batch or the scan's per-tuple memory.
 */
extern Vector batch_expr_evaluate(BatchExpr *expression, const Selection *batch);

#endif
