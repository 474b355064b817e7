/*
 * pass.c
 *	  A scan's passes over the slices that it reads.
 */
#include "postgres.h"

#include "common/int.h"
#include "executor/executor.h"

#include "scan/pass.h"
#include "scan/ranges.h"
#include "scan/zones.h"
#include "table/slice_delete.h"
#include "table/table.h"

void
pass_prepare(WideScanState *state)
{
	ListCell *cell;

	state->value_states = palloc0(state->plan.ncomparisons * sizeof(ExprState *));
	state->values = palloc0(state->plan.ncomparisons * sizeof(NullableDatum));
	state->quota_states = ExecInitExprList(state->plan.quota, &state->node.ss.ps);
	foreach(cell, state->plan.values)
	{
		Expr *value = lfirst(cell);
		int i = foreach_current_index(cell);

		if (value != NULL && IsA(value, Const))
			state->values[i] =
				(NullableDatum) {((Const *) value)->constvalue, ((Const *) value)->constisnull};
		else
			state->value_states[i] = ExecInitExpr(value, &state->node.ss.ps);
	}
}

static void
begin_lookup(WideScanState *state, Relation relation, Snapshot snapshot)
{
	const ScanPlan *plan = &state->plan;
	ScanSource *source = &state->source;

	source->lookup =
		index_lookup_begin(relation, source->index, snapshot, plan->wanted, plan->handles);
	if (plan->clauses[CLAUSES_PARTITION] != NIL)
		state->routes = palloc0(MAX_RANGES * sizeof(bool));
}

static void
open_table(WideScanState *state)
{
	EState *estate = state->node.ss.ps.state;
	Relation relation = state->node.ss.ss_currentRelation;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);

	state->ring = wide_table_get(relation)->ring;
	if (state->quota_states != NIL)
		initStringInfo(&state->partition);
	state->pass_context = CreateExprContext(estate);
	state->zones = palloc(state->plan.ncomparisons * sizeof(ZoneFilter));
	if (state->source.index != NULL)
		begin_lookup(state, relation, estate->es_snapshot);
	else
		state->source.rows =
			row_scan_begin(relation, estate->es_snapshot, state->plan.wanted, state->plan.handles);
	if (state->plan.batched)
		row_scan_set_batched(state->source.rows);
	else if (state->source.rows != NULL && !state->may_turn && state->quota_states == NIL)
		row_scan_set_one_way(state->source.rows);
	MemoryContextSwitchTo(caller);
}

static void
evaluate_values(WideScanState *state)
{
	for (int i = 0; i < state->plan.ncomparisons; i++)
	{
		if (state->value_states[i] != NULL)
			state->values[i].value =
				ExecEvalExpr(state->value_states[i], state->pass_context, &state->values[i].isnull);
	}
}

/* The nodes above deal with a term that is NULL or negative. */
static int64
evaluate_quota(WideScanState *state)
{
	int64 quota = 0;
	ListCell *cell;

	foreach(cell, state->quota_states)
	{
		bool isnull;
		int64 term = DatumGetInt64(ExecEvalExpr(lfirst(cell), state->pass_context, &isnull));

		if (isnull || term < 0 || pg_add_s64_overflow(quota, term, &quota))
			return PG_INT64_MAX;
	}
	return quota;
}

static void
begin_pass(WideScanState *state)
{
	const ScanPlan *plan = &state->plan;
	const Ring *index_ring = state->source.index_ring;
	MemoryContext caller;

	if (state->pass_context == NULL)
		open_table(state);

	ResetExprContext(state->pass_context);
	caller = MemoryContextSwitchTo(state->pass_context->ecxt_per_tuple_memory);
	evaluate_values(state);
	state->quota = evaluate_quota(state);
	state->returned = 0;
	state->slices =
		slices_begin(index_ring ? &index_ring->layout : &state->ring->layout, plan->comparisons,
					 state->values, plan->ncomparisons, plan->backward);
	state->nzones = zones_build(plan->comparisons, state->values, plan->ncomparisons, state->zones);
	if (state->routes != NULL)
		ranges_select(index_ring, &state->ring->layout, plan->comparisons, state->values,
					  plan->ncomparisons, state->routes);
	MemoryContextSwitchTo(caller);

	if (state->source.rows != NULL)
		row_scan_set_filters(state->source.rows, state->zones, state->nzones);
}

/* True if the slice's rows are gone, and the DELETE above need not see them. */
static bool
delete_slice(WideScanState *state)
{
	EState *estate = state->node.ss.ps.state;
	uint64 count = 0;

	if (state->deleter == NULL || state->slice.partition_length == 0 ||
		!slice_delete(state->node.ss.ss_currentRelation, &state->slice, estate->es_snapshot,
					  estate->es_output_cid, &count))
		return false;
	state->source.rows_deleted += count;
	if (state->deleter->canSetTag)
		estate->es_processed += count;
	return true;
}

static bool
step_slice(WideScanState *state)
{
	while (slices_step(state->slices, state->is_moving_backward, &state->slice))
	{
		if (state->source.rows != NULL)
			row_scan_count(state->source.rows, state->slice.partition_length > 0);
		if (!delete_slice(state))
			return true;
	}
	return false;
}

/* NULL at the end. */
static const KeySlice *
next_slice(WideScanState *state)
{
	if ((state->dealer == NULL || !state->is_in_slice) && !step_slice(state))
		return NULL;
	if (state->dealer == NULL)
		return &state->slice;
	return share_take(state->dealer, &state->slice, &state->share) ? &state->share.slice : NULL;
}

bool
pass_enter_next_slice(WideScanState *state)
{
	const KeySlice *slice;

	if (state->slices == NULL)
		begin_pass(state);
	slice = next_slice(state);
	state->is_in_slice = slice != NULL;
	if (!state->is_in_slice)
		return false;

	if (state->source.lookup != NULL)
		index_lookup_seek(state->source.lookup, slice, state->routes);
	else
		row_scan_seek(state->source.rows, slice, state->is_moving_backward);
	return true;
}

bool
pass_next_batch(WideScanState *state)
{
	state->batch.count = 0;
	while (state->batch.count == 0)
	{
		ResetExprContext(state->node.ss.ps.ps_ExprContext);
		if (state->is_in_slice && row_scan_next_batch(state->source.rows, &state->batch))
			filter_apply(state->filter, state->zones, state->nzones, &state->batch);
		else if (!pass_enter_next_slice(state))
			return false;
	}
	return true;
}
