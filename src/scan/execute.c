/*
 * execute.c
 *	  Runs a planned scan.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/tableam.h"
#include "executor/executor.h"

#include "index/secondary.h"
#include "scan/execute.h"
#include "scan/pass.h"
#include "table/slice_delete.h"

/* EvalPlanQual hands us rows that did not come from a slice, and fetches some into our slot. */
static void
prepare_recheck(WideScanState *state, EState *estate)
{
	ScanState *scan = &state->node.ss;
	List *clauses = NIL;

	for (int group = 0; group < CLAUSE_GROUPS; group++)
		clauses = list_concat(clauses, state->plan.clauses[group]);

	/* Its slots are of the table's type, and our expressions were compiled for a virtual one. */
	scan->ps.scanopsfixed = false;
	scan->ps.qual = ExecInitQual(scan->ps.plan->qual, &scan->ps);
	ExecAssignScanProjectionInfo(scan);
	state->recheck = ExecInitQual(clauses, &scan->ps);
	scan->ss_ScanTupleSlot = table_slot_create(scan->ss_currentRelation, &estate->es_tupleTable);
	ExecStoreAllNullTuple(scan->ss_ScanTupleSlot);
}

/* A cached plan locks only its tables, so the index may have been rebuilt since it was checked. */
static void
open_index(WideScanState *state, EState *estate)
{
	ScanState *scan = &state->node.ss;
	LOCKMODE mode = exec_rt_fetch(((Scan *) scan->ps.plan)->scanrelid, estate)->rellockmode;
	Relation index = index_open(state->plan.index_id, mode);
	const Ring *ring = secondary_ring(scan->ss_currentRelation, index);

	if (secondary_is_global(ring) == state->plan.index_is_local)
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("scope of index \"%s\" has changed since the query was planned",
					   RelationGetRelationName(index)));
	state->source.index = index;
	state->source.index_ring = ring;
}

static void
begin_scan(CustomScanState *node, EState *estate, int eflags)
{
	WideScanState *state = (WideScanState *) node;

	state->plan = plan_read((CustomScan *) node->ss.ps.plan);
	if (OidIsValid(state->plan.index_id))
		open_index(state, estate);
	if (eflags & EXEC_FLAG_EXPLAIN_ONLY)
		return;

	pass_prepare(state);
	state->may_turn = (eflags & EXEC_FLAG_BACKWARD) != 0;
	if (state->plan.batched)
	{
		state->filter = filter_create(&node->ss, &state->plan);
		ExecStoreAllNullTuple(node->ss.ss_ScanTupleSlot);
	}
	if (estate->es_epq_active != NULL)
		prepare_recheck(state, estate);
	else if (state->plan.batched)
		node->ss.ps.qual = NULL;
}

/* If the row just read is one too many for its partition, moves on to the next partition. */
static bool
skip_past_quota(WideScanState *state)
{
	const Position *position = row_scan_position(state->source.rows);
	StringInfo partition = &state->partition;

	if (partition->len != position->partition_length ||
		memcmp(partition->data, position->data, partition->len) != 0)
	{
		resetStringInfo(partition);
		appendBinaryStringInfo(partition, position->data, position->partition_length);
		state->returned = 0;
	}
	if (state->returned < state->quota)
		return false;
	row_scan_skip_partition(state->source.rows);
	return true;
}

static bool
next_in_slice(WideScanState *state, TupleTableSlot *slot)
{
	if (state->source.lookup != NULL)
		return index_lookup_next(state->source.lookup, slot);
	while (row_scan_next(state->source.rows, slot))
	{
		if (state->quota_states == NIL || !skip_past_quota(state))
			return true;
	}
	return false;
}

static TupleTableSlot *
next_row_of_batch(ScanState *node)
{
	WideScanState *state = (WideScanState *) node;
	Selection *batch = &state->batch;

	if (batch->count == 0 && !pass_next_batch(state))
		return ExecClearTuple(node->ss_ScanTupleSlot);
	batch->count--;
	row_scan_take(state->source.rows, batch->block, *batch->rows++, node->ss_ScanTupleSlot);
	return node->ss_ScanTupleSlot;
}

static TupleTableSlot *
next_row(ScanState *node)
{
	WideScanState *state = (WideScanState *) node;
	TupleTableSlot *slot = node->ss_ScanTupleSlot;
	bool backward = ScanDirectionIsBackward(node->ps.state->es_direction) != state->plan.backward;

	if (backward != state->is_moving_backward)
	{
		Assert(state->source.index == NULL);
		state->is_moving_backward = backward;
		if (state->is_in_slice)
			row_scan_turn(state->source.rows);
	}

	while (!state->is_in_slice || !next_in_slice(state, slot))
	{
		if (!pass_enter_next_slice(state))
			return ExecClearTuple(slot);
	}

	/* Our expressions were compiled for a virtual slot, so they do not ask for its values. */
	slot_getallattrs(slot);
	return slot;
}

static bool
recheck_row(ScanState *node, TupleTableSlot *slot)
{
	ExprContext *context = node->ps.ps_ExprContext;

	slot_getallattrs(slot);
	context->ecxt_scantuple = slot;
	return ExecQualAndReset(((WideScanState *) node)->recheck, context);
}

static TupleTableSlot *
execute_scan(CustomScanState *node)
{
	WideScanState *state = (WideScanState *) node;
	TupleTableSlot *slot =
		ExecScan(&node->ss, state->plan.batched ? next_row_of_batch : next_row, recheck_row);

	state->returned++;
	return slot;
}

static void
restart_scan(CustomScanState *node)
{
	WideScanState *state = (WideScanState *) node;

	state->slices = NULL;
	state->batch.count = 0;
	state->is_in_slice = false;
	ExecScanReScan(&node->ss);
}

static void
end_scan(CustomScanState *node)
{
	ScanSource *source = &((WideScanState *) node)->source;

	if (source->rows != NULL)
		row_scan_end(source->rows);
	if (source->lookup != NULL)
		index_lookup_end(source->lookup);
	if (source->index != NULL)
		index_close(source->index, NoLock);
}

static void
explain_scan(CustomScanState *node, List *ancestors, ExplainState *es)
{
	WideScanState *state = (WideScanState *) node;

	explain_wide_scan(&node->ss, &state->plan, &state->source, ancestors, es);
}

static Size
estimate_shared_memory(CustomScanState *node, ParallelContext *context)
{
	return sizeof(ShareDealer);
}

static void
join_parallel_scan(CustomScanState *node, shm_toc *contents, void *shared)
{
	((WideScanState *) node)->dealer = shared;
}

static void
begin_parallel_scan(CustomScanState *node, ParallelContext *context, void *shared)
{
	share_dealer_reset(shared, node->ss.ss_currentRelation, context->nworkers);
	join_parallel_scan(node, NULL, shared);
}

static const CustomExecMethods wide_exec_methods = {
	.CustomName = WIDE_SCAN_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = execute_scan,
	.EndCustomScan = end_scan,
	.ReScanCustomScan = restart_scan,
	.EstimateDSMCustomScan = estimate_shared_memory,
	.InitializeDSMCustomScan = begin_parallel_scan,
	.ReInitializeDSMCustomScan = begin_parallel_scan,
	.InitializeWorkerCustomScan = join_parallel_scan,
	.ExplainCustomScan = explain_scan,
};

Node *
execute_create_state(CustomScan *scan)
{
	WideScanState *state = palloc0(sizeof(WideScanState));

	NodeSetTag(state, T_CustomScanState);
	state->node.methods = &wide_exec_methods;
	return (Node *) state;
}

static void
offer_slices(PlanState *node, const ModifyTableState *deleter)
{
	WideScanState *state = (WideScanState *) node;

	if (IsA(node, AppendState))
		for (int i = 0; i < ((AppendState *) node)->as_nplans; i++)
			offer_slices(((AppendState *) node)->appendplans[i], deleter);
	if (!IsA(node, CustomScanState) || state->node.methods != &wide_exec_methods)
		return;

	/* The rows that a view's INSTEAD OF trigger is given come from another table. */
	if (list_member_int(((ModifyTable *) deleter->ps.plan)->resultRelations,
						(int) ((Scan *) node->plan)->scanrelid) &&
		node->plan->qual == NIL && state->source.index == NULL &&
		slice_delete_is_possible(state->node.ss.ss_currentRelation))
		state->deleter = deleter;
}

/* With one table and nothing between the two nodes, each row that a scan finds is deleted. */
void
execute_consider_deleting(const QueryDesc *query)
{
	const ModifyTableState *modify = (const ModifyTableState *) query->planstate;

	/* A foreign key's cascade must check each row against its transaction's own snapshot. */
	if (query->operation == CMD_DELETE && query->crosscheck_snapshot == InvalidSnapshot &&
		IsA(modify, ModifyTableState) && modify->operation == CMD_DELETE &&
		((const ModifyTable *) modify->ps.plan)->returningLists == NIL &&
		((const ModifyTable *) modify->ps.plan)->rowMarks == NIL &&
		modify->mt_transition_capture == NULL)
		offer_slices(outerPlanState(modify), modify);
}
