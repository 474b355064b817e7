/*
 * scan.c
 *	  The hooks that put our scan in the place of core's.
 */
#include "postgres.h"

#include "access/table.h"
#include "executor/executor.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"

#include "scan/execute.h"
#include "scan/paths.h"
#include "scan/plan.h"
#include "scan/scan.h"
#include "table/table.h"

static get_relation_info_hook_type previous_relation_info_hook;
static set_rel_pathlist_hook_type previous_pathlist_hook;
static ExecutorStart_hook_type previous_executor_start;

/* Core costs an index's paths before it notices that it cannot use them. This saves the time. */
static void
skip_index_costing(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
				   Cost *total_cost, Selectivity *selectivity, double *correlation, double *pages)
{
	*startup_cost = *total_cost = 0;
	*selectivity = 1;
	*correlation = 0;
	*pages = 0;
}

/* The btree stores nothing. Core may still prove uniqueness by it, but must not read it. */
static void
make_index_unreadable(IndexOptInfo *index)
{
	index->amhasgettuple = false;
	index->amhasgetbitmap = false;
	index->amcanparallel = false;
	index->amcanmarkpos = false;
	index->amcostestimate = (typeof(index->amcostestimate)) skip_index_costing;
	index->sortopfamily = NULL;
	memset(index->canreturn, 0, index->ncolumns * sizeof(bool));

	/* Keeps get_actual_variable_range from looking in it for a column's extremes. */
	index->hypothetical = true;
}

static void
adjust_relation_info(PlannerInfo *root, Oid relation_id, bool inhparent, RelOptInfo *rel)
{
	Relation relation;
	ListCell *cell;

	if (previous_relation_info_hook)
		previous_relation_info_hook(root, relation_id, inhparent, rel);

	relation = table_open(relation_id, NoLock);
	if (is_wide_table(relation))
	{
		/* Index builds ask with "inhparent" set, and btree's workers cannot read our rows. */
		if (inhparent)
			rel->rel_parallel_workers = 0;
		rel->amflags &= ~AMFLAG_HAS_TID_RANGE;
		foreach(cell, rel->indexlist)
			make_index_unreadable(lfirst(cell));
	}
	table_close(relation, NoLock);
}

static void
set_pathlist(PlannerInfo *root, RelOptInfo *rel, Index rti, RangeTblEntry *rte)
{
	Relation relation;

	if (previous_pathlist_hook)
		previous_pathlist_hook(root, rel, rti, rte);

	if (rte->rtekind != RTE_RELATION || rte->inh || IS_DUMMY_REL(rel))
		return;

	relation = table_open(rte->relid, NoLock);
	if (is_wide_table(relation))
	{
		ScanSubject subject = scan_subject(root, rel, relation);

		paths_replace(&subject, rte);
	}
	table_close(relation, NoLock);
}

static void
start_executor(QueryDesc *query, int flags)
{
	(previous_executor_start ? previous_executor_start : standard_ExecutorStart)(query, flags);
	if (!(flags & EXEC_FLAG_EXPLAIN_ONLY))
		execute_consider_deleting(query);
}

void
scan_init(void)
{
	RegisterCustomScanMethods(&wide_scan_methods);

	previous_relation_info_hook = get_relation_info_hook;
	get_relation_info_hook = adjust_relation_info;
	previous_pathlist_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = set_pathlist;
	previous_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = start_executor;
}
