/*
 * idle_key.c
 *	  Keeps the executor from opening a primary key's index when it has nothing to do there.
 *
 * The table checks its own key, and reports a duplicate itself but for COPY and ON CONFLICT. The
 * executor opens a table's indexes at the first row, unless it already has an array of them.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "am/idle_key.h"
#include "am/upsert.h"
#include "base/access_method.h"

static ExecutorStart_hook_type previous_executor_start;

/* An index that is added later waits for this transaction before it needs entries from anyone. */
static bool
has_only_primary_key(Relation relation)
{
	return relation->rd_indexvalid && list_length(relation->rd_indexlist) == 1 &&
		   OidIsValid(relation->rd_pkindex);
}

static void
spare_idle_keys(QueryDesc *query, int flags)
{
	static Relation no_indexes[1];
	ModifyTableState *modify;

	(previous_executor_start ? previous_executor_start : standard_ExecutorStart)(query, flags);
	modify = (ModifyTableState *) query->planstate;
	if (!IsA(modify, ModifyTableState))
		return;

	for (int i = 0; i < modify->mt_nrels; i++)
	{
		ResultRelInfo *target = &modify->resultRelInfo[i];

		if (!is_wide_table(target->ri_RelationDesc) || target->ri_IndexRelationDescs != NULL ||
			!has_only_primary_key(target->ri_RelationDesc))
			continue;
		if (((const ModifyTable *) modify->ps.plan)->onConflictAction == ONCONFLICT_NONE)
			target->ri_IndexRelationDescs = no_indexes;
		else
			upsert_consider(modify);
	}
}

void
idle_key_init(void)
{
	previous_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = spare_idle_keys;
}
