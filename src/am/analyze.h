/*
 * analyze.h
 *	  Gives ANALYZE the rows of the blocks that it samples.
 */
#ifndef WIDECOL_ANALYZE_H
#define WIDECOL_ANALYZE_H

#include "executor/tuptable.h"
#include "utils/relcache.h"

typedef struct Analysis Analysis;

extern Analysis *analysis_begin(Relation relation);
extern void analysis_end(Analysis *analysis);

/* Blocks come in rising order. */
extern void analysis_enter_block(Analysis *analysis, BlockNumber block);

/* False at the end of the block. Adds to the counts. */
extern bool analysis_next_row(Analysis *analysis, double *live_rows, double *dead_rows,
							  TupleTableSlot *slot);

#endif
