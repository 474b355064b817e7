/*
 * explain.h
 *	  What EXPLAIN says of a scan.
 */
#ifndef WIDECOL_EXPLAIN_H
#define WIDECOL_EXPLAIN_H

#include "commands/explain.h"

#include "index/lookup.h"
#include "ring/ring.h"
#include "scan/plan.h"
#include "table/row_scan.h"

/* What a scan reads through. Once it has run, it has either "rows" or "lookup". */
typedef struct ScanSource
{
	Relation index; /* NULL if the table is read by its own key */
	const Ring *index_ring;
	RowScan *rows;
	IndexLookup *lookup;
	uint64 rows_deleted; /* a slice at a time, and not returned */
} ScanSource;

extern void explain_wide_scan(ScanState *node, const ScanPlan *plan, const ScanSource *source,
							  List *ancestors, ExplainState *es);

#endif
