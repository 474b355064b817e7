/*
 * explain.h
 *	  What EXPLAIN says of a scan.
 */
#ifndef WIDECOL_EXPLAIN_H
#define WIDECOL_EXPLAIN_H

#include "commands/explain.h"

#include "scan/plan.h"
#include "table/row_scan.h"

/* "rows" is NULL if the scan never ran. */
extern void explain_wide_scan(ScanState *node, const ScanPlan *plan, const RowScan *rows,
							  List *ancestors, ExplainState *es);

#endif
