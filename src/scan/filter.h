/*
 * filter.h
 *	  Applies a scan's quals to a batch of rows.
 */
#ifndef WIDECOL_FILTER_H
#define WIDECOL_FILTER_H

#include "scan/batch_expr.h"
#include "scan/plan.h"

typedef struct Filter Filter;

/* Allocates in CurrentMemoryContext. */
extern Filter *filter_create(ScanState *scan, const ScanPlan *plan);

/* "zones" come from the plan's comparisons. The rows that are left last until the next call. */
extern void filter_apply(Filter *filter, const ZoneFilter *zones, int nzones, Selection *batch);

/* Narrows a batch to the rows for which a condition is true, listing them in "rows". */
extern void filter_by_condition(BatchExpr *condition, Selection *batch, uint16 *rows);

#endif
