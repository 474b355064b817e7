/*
 * plan.h
 *	  Turns a path into a plan, and reads the plan back.
 */
#ifndef WIDECOL_PLAN_H
#define WIDECOL_PLAN_H

#include "nodes/extensible.h"

#include "scan/comparison.h"
#include "table/handle.h"

#define WIDE_SCAN_NAME "WidecolScan"

/* What a path settles, other than its clauses. */
typedef struct PathChoices
{
	bool backward;
	bool batched; /* rows are read and filtered in batches, and so come in no order */
	bool by_row;  /* but the node above still calls a function for each */
	List *quota;  /* as in Quota */
	HandleUse handles;
	Bitmapset *returned; /* attributes, offset as pull_varattnos does */
} PathChoices;

typedef enum ClauseGroup
{
	CLAUSES_TOKEN,
	CLAUSES_PARTITION,
	CLAUSES_CLUSTERING,
	CLAUSES_INDEX
} ClauseGroup;

#define CLAUSE_GROUPS (CLAUSES_INDEX + 1)

/* Borrows from the CustomScan. */
typedef struct ScanPlan
{
	bool backward;
	bool batched;
	List *quota;
	HandleUse handles;
	const bool *wanted; /* a flag per attribute */

	Oid index_id; /* InvalidOid if the table is read by its own key */
	bool index_is_local;

	int ncomparisons;
	const Comparison *comparisons;
	List *values; /* an expression per comparison; NULL for a null test */

	/* The clauses that the scan seeks by, for EXPLAIN and EvalPlanQual. */
	List *clauses[CLAUSE_GROUPS];
} ScanPlan;

extern const CustomScanMethods wide_scan_methods;

/* Gives a path its methods and private data. "index" is NULL for the table's own key. */
extern void plan_prepare_path(CustomPath *path, const PathChoices *choices,
							  const IndexOptInfo *index);

extern ScanPlan plan_read(const CustomScan *scan);

#endif
