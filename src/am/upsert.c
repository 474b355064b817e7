/*
 * upsert.c
 *	  Carries out the plain cases of ON CONFLICT DO UPDATE without the primary key's index.
 *
 * The executor would open the index, scan it and fetch the row twice, only to ask the table. So we
 * take the rows on their way from the subplan to ModifyTable. One that meets anything but a free
 * key or a current, unlocked row goes on to ModifyTable, with nothing done: it waits, retries and
 * reports as usual.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "miscadmin.h"

#include "am/upsert.h"
#include "table/handle.h"
#include "table/insert.h"
#include "table/modify.h"
#include "table/probe.h"
#include "table/row.h"
#include "table/scratch.h"

/* False if the statement's snapshot sees no row with this one's key. */
static bool
find_row(Relation relation, TupleTableSlot *proposed, Snapshot snapshot, ItemPointer handle)
{
	MemoryContext caller = scratch_enter();
	WideTable *table = wide_table_get_for_write(relation);
	const Position *key = row_key_position(table, proposed);
	const Position *version = probe_find_visible(table, key, position_key_length(key), snapshot);

	if (version != NULL)
		handle_assign(relation, version, handle_use_for_write(HANDLES_PRIVATE), handle);
	scratch_leave(caller);
	return version != NULL;
}

static void
check_constraints(ResultRelInfo *target, TupleTableSlot *row, EState *estate)
{
	row->tts_tableOid = RelationGetRelid(target->ri_RelationDesc);
	ExecConstraints(target, row, estate);
}

static bool
try_insert(ResultRelInfo *target, TupleTableSlot *proposed, EState *estate)
{
	insert_rows(target->ri_RelationDesc, &proposed, 1, estate->es_output_cid);
	if (handle_is_duplicate(&proposed->tts_tid))
		return false;
	estate->es_processed++;
	return true;
}

static void
update_locked_row(ResultRelInfo *target, TupleTableSlot *row, ItemPointer handle, EState *estate)
{
	TM_FailureData failure;
	TU_UpdateIndexes update_indexes;
	LockTupleMode mode;

	check_constraints(target, row, estate);
	if (modify_update(target->ri_RelationDesc, handle, row, estate->es_output_cid,
					  estate->es_snapshot, InvalidSnapshot, true, &failure, &mode,
					  &update_indexes) != TM_Ok)
		ereport(ERROR, errcode(ERRCODE_TRIGGERED_DATA_CHANGE_VIOLATION),
				errmsg("tuple to be updated was already modified by an operation triggered by the "
					   "current command"),
				errhint("Consider using an AFTER trigger instead of a BEFORE trigger to propagate "
						"changes to other rows."));
	estate->es_processed++;
}

static bool
try_update(ResultRelInfo *target, TupleTableSlot *proposed, ItemPointer handle, EState *estate)
{
	const OnConflictSetState *action = target->ri_onConflict;
	ExprContext *context = action->oc_ProjInfo->pi_exprContext;
	TM_FailureData failure;

	if (modify_lock(target->ri_RelationDesc, handle, estate->es_snapshot, action->oc_Existing,
					estate->es_output_cid, ExecUpdateLockMode(estate, target), LockWaitSkip, 0,
					&failure) != TM_Ok)
		return false;

	context->ecxt_scantuple = action->oc_Existing;
	context->ecxt_innertuple = proposed;
	context->ecxt_outertuple = NULL;
	if (ExecQual(action->oc_WhereClause, context))
		update_locked_row(target, ExecProject(action->oc_ProjInfo), handle, estate);
	ExecClearTuple(action->oc_Existing);
	ResetExprContext(context);
	return true;
}

/* ModifyTable checks a row again, which is harmless: PostgreSQL takes CHECK to be immutable. */
static bool
try_upsert(ResultRelInfo *target, TupleTableSlot *proposed, EState *estate)
{
	Relation relation = target->ri_RelationDesc;
	ItemPointerData handle;
	bool found;

	check_constraints(target, proposed, estate);
	found = find_row(relation, proposed, estate->es_snapshot, &handle);
	if (!(found ? try_update(target, proposed, &handle, estate)
				: try_insert(target, proposed, estate)))
		return false;

	wide_table_count_lookup(relation);
	compat_count_rows_read(relation, false, found);
	return true;
}

/* Stands in for the subplan's ExecProcNode. */
static TupleTableSlot *
next_row_for_executor(PlanState *subplan)
{
	EState *estate = subplan->state;
	ResultRelInfo *target = linitial(estate->es_opened_result_relations);

	check_stack_depth();
	for (;;)
	{
		TupleTableSlot *proposed = subplan->ExecProcNodeReal(subplan);

		if (TupIsNull(proposed) || !try_upsert(target, proposed, estate))
			return proposed;
		ResetPerTupleExprContext(estate);
	}
}

/* Whether writing a row involves no more than its constraints. */
static bool
is_plain_target(const ResultRelInfo *target)
{
	Relation relation = target->ri_RelationDesc;

	return target->ri_TrigDesc == NULL && target->ri_WithCheckOptions == NIL &&
		   target->ri_projectReturning == NULL && !relation->rd_rel->relispartition &&
		   !RelationGetDescr(relation)->constr->has_generated_stored;
}

void
upsert_consider(ModifyTableState *modify)
{
	const EState *estate = modify->ps.state;
	const ResultRelInfo *target = modify->resultRelInfo;
	PlanState *subplan = outerPlanState(modify);

	/* Looking by the statement's snapshot would add to a serializable transaction's conflicts. */
	if (((const ModifyTable *) modify->ps.plan)->onConflictAction == ONCONFLICT_UPDATE &&
		modify->canSetTag && !estate->es_plannedstmt->hasModifyingCTE &&
		estate->es_instrument == 0 && !IsolationIsSerializable() && is_plain_target(target) &&
		list_length(subplan->plan->targetlist) == RelationGetDescr(target->ri_RelationDesc)->natts)
		subplan->ExecProcNode = next_row_for_executor;
}
