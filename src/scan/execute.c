/*
 * execute.c
 *	  Runs a planned scan.
 *
 * The values to seek by may be parameters that are not set until the first row is asked for, so
 * each pass over the table begins then.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/tableam.h"
#include "executor/executor.h"

#include "index/secondary.h"
#include "scan/execute.h"
#include "scan/explain.h"
#include "scan/ranges.h"
#include "scan/shares.h"
#include "scan/slices.h"
#include "scan/zones.h"
#include "table/table.h"

typedef struct WideScanState
{
	CustomScanState node;
	ScanPlan plan;
	ExprState **value_states; /* one per comparison; NULL where there is nothing to compute */
	NullableDatum *values;
	ExprState *recheck; /* only under EvalPlanQual */

	ScanSource source;

	/* Set up by the first pass. */
	KeyLayout layout;          /* the table's */
	ExprContext *pass_context; /* its per-tuple memory lasts for a pass */
	ZoneFilter *filters;
	bool *routes; /* the ranges of a local index that this pass asks; NULL for all */

	Slices *slices; /* NULL until the pass has begun */
	KeySlice slice;
	bool is_in_slice;
	bool is_moving_backward; /* in key order, whatever the plan calls forward */

	/* A parallel scan has one slice at most, and takes it a share at a time. */
	ShareDealer *dealer;
	Share share;
} WideScanState;

static void
prepare_values(WideScanState *state)
{
	ListCell *cell;

	state->value_states = palloc0(state->plan.ncomparisons * sizeof(ExprState *));
	state->values = palloc0(state->plan.ncomparisons * sizeof(NullableDatum));
	foreach(cell, state->plan.values)
	{
		Expr *value = lfirst(cell);
		int i = foreach_current_index(cell);

		if (value != NULL && IsA(value, Const))
			state->values[i] =
				(NullableDatum){((Const *) value)->constvalue, ((Const *) value)->constisnull};
		else
			state->value_states[i] = ExecInitExpr(value, &state->node.ss.ps);
	}
}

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

	prepare_values(state);
	if (estate->es_epq_active != NULL)
		prepare_recheck(state, estate);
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

	state->layout = wide_table_get(relation)->ring->layout;
	state->pass_context = CreateExprContext(estate);
	state->filters = palloc(state->plan.ncomparisons * sizeof(ZoneFilter));
	if (state->source.index != NULL)
		begin_lookup(state, relation, estate->es_snapshot);
	else
		state->source.rows =
			row_scan_begin(relation, estate->es_snapshot, state->plan.wanted, state->plan.handles);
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

static void
begin_pass(WideScanState *state)
{
	const ScanPlan *plan = &state->plan;
	const Ring *index_ring = state->source.index_ring;
	MemoryContext caller;
	int nfilters;

	if (state->pass_context == NULL)
		open_table(state);

	ResetExprContext(state->pass_context);
	caller = MemoryContextSwitchTo(state->pass_context->ecxt_per_tuple_memory);
	evaluate_values(state);
	state->slices =
		slices_begin(index_ring ? &index_ring->layout : &state->layout, plan->comparisons,
					 state->values, plan->ncomparisons, plan->backward);
	nfilters = zones_build(plan->comparisons, state->values, plan->ncomparisons, state->filters);
	if (state->routes != NULL)
		ranges_select(index_ring, &state->layout, plan->comparisons, state->values,
					  plan->ncomparisons, state->routes);
	MemoryContextSwitchTo(caller);

	if (state->source.rows != NULL)
	{
		row_scan_set_filters(state->source.rows, state->filters, nfilters);
		row_scan_set_keyed(state->source.rows, plan->clauses[CLAUSES_PARTITION] != NIL);
	}
}

/* NULL at the end. */
static const KeySlice *
next_slice(WideScanState *state)
{
	bool steps = state->dealer == NULL || !state->is_in_slice;

	if (steps && !slices_step(state->slices, state->is_moving_backward, &state->slice))
		return NULL;
	if (state->dealer == NULL)
		return &state->slice;
	return share_take(state->dealer, &state->slice, &state->share) ? &state->share.slice : NULL;
}

static bool
enter_next_slice(WideScanState *state)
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

static bool
next_in_slice(const ScanSource *source, TupleTableSlot *slot)
{
	if (source->lookup != NULL)
		return index_lookup_next(source->lookup, slot);
	return row_scan_next(source->rows, slot);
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

	while (!state->is_in_slice || !next_in_slice(&state->source, slot))
	{
		if (!enter_next_slice(state))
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
	return ExecScan(&node->ss, next_row, recheck_row);
}

static void
restart_scan(CustomScanState *node)
{
	WideScanState *state = (WideScanState *) node;

	state->slices = NULL;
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
	share_dealer_reset(shared);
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
