/*
 * matview.c
 *	  Checks that a query may read the maintained views that it names.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "executor/executor.h"

#include "matview/freshness.h"
#include "matview/matview.h"

static ExecutorStart_hook_type previous_executor_start;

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
	(previous_executor_start ? previous_executor_start : standard_ExecutorStart)(query, flags);
	if (!(flags & EXEC_FLAG_EXPLAIN_ONLY) && query->snapshot != InvalidSnapshot)
		check_views(query);
}

void
matview_init(void)
{
	previous_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = executor_start;
}
