/*
 * matview.c
 *	  Brings maintained views up to date around each query.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "executor/executor.h"

#include "matview/freshness.h"
#include "matview/matview.h"
#include "matview/pending.h"

static ExecutorStart_hook_type previous_executor_start;
static ExecutorFinish_hook_type previous_executor_finish;

static void
check_views(const QueryDesc *query)
{
	ListCell *cell;

	foreach(cell, query->plannedstmt->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (entry->rtekind == RTE_RELATION && entry->relkind == RELKIND_MATVIEW)
			freshness_check(entry->relid, query->snapshot);
	}
}

static void
executor_start(QueryDesc *query, int flags)
{
	pending_flush();
	(previous_executor_start ? previous_executor_start : standard_ExecutorStart)(query, flags);
	if (!(flags & EXEC_FLAG_EXPLAIN_ONLY) && query->snapshot != InvalidSnapshot)
		check_views(query);
}

/* So that a row that a view cannot hold fails the statement that made it. */
static void
executor_finish(QueryDesc *query)
{
	(previous_executor_finish ? previous_executor_finish : standard_ExecutorFinish)(query);
	pending_flush();
}

void
matview_init(void)
{
	pending_init();
	previous_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = executor_start;
	previous_executor_finish = ExecutorFinish_hook;
	ExecutorFinish_hook = executor_finish;
}
