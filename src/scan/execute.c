/*
 * execute.c
 *	  Runs a planned scan.
 *
 * The values to seek by may be parameters that are not set until the first row is asked for, so
 * each pass over the table begins then.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "executor/executor.h"

#include "scan/execute.h"
#include "scan/explain.h"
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

	/* Set up by the first pass. */
	RowScan *rows;
	KeyLayout layout;
	ExprContext *pass_context; /* its per-tuple memory lasts for a pass */
	ZoneFilter *filters;

	Slices *slices; /* NULL until the pass has begun */
	bool is_in_slice;
	bool is_moving_backward; /* in key order, whatever the plan calls forward */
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
	state->recheck = ExecInitQual(clauses, &scan->ps);
	scan->ss_ScanTupleSlot = table_slot_create(scan->ss_currentRelation, &estate->es_tupleTable);
}

static void
begin_scan(CustomScanState *node, EState *estate, int eflags)
{
	WideScanState *state = (WideScanState *) node;

	state->plan = plan_read((CustomScan *) node->ss.ps.plan);
	if (eflags & EXEC_FLAG_EXPLAIN_ONLY)
		return;

	prepare_values(state);
	if (estate->es_epq_active != NULL)
		prepare_recheck(state, estate);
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
	state->rows =
		row_scan_begin(relation, estate->es_snapshot, state->plan.wanted, state->plan.handles);
	MemoryContextSwitchTo(caller);
}

static void
begin_pass(WideScanState *state)
{
	const ScanPlan *plan = &state->plan;
	MemoryContext caller;
	int nfilters;

	if (state->rows == NULL)
		open_table(state);

	ResetExprContext(state->pass_context);
	caller = MemoryContextSwitchTo(state->pass_context->ecxt_per_tuple_memory);
	for (int i = 0; i < plan->ncomparisons; i++)
	{
		if (state->value_states[i] != NULL)
			state->values[i].value =
				ExecEvalExpr(state->value_states[i], state->pass_context, &state->values[i].isnull);
	}
	state->slices = slices_begin(&state->layout, plan->comparisons, state->values,
								 plan->ncomparisons, plan->backward);
	nfilters = zones_build(plan->comparisons, state->values, plan->ncomparisons, state->filters);
	MemoryContextSwitchTo(caller);

	row_scan_set_filters(state->rows, state->filters, nfilters);
}

static bool
enter_next_slice(WideScanState *state)
{
	KeySlice slice;

	if (state->slices == NULL)
		begin_pass(state);
	state->is_in_slice = slices_step(state->slices, state->is_moving_backward, &slice);
	if (state->is_in_slice)
		row_scan_seek(state->rows, &slice, state->is_moving_backward);
	return state->is_in_slice;
}

static TupleTableSlot *
next_row(ScanState *node)
{
	WideScanState *state = (WideScanState *) node;
	TupleTableSlot *slot = node->ss_ScanTupleSlot;
	bool backward = ScanDirectionIsBackward(node->ps.state->es_direction) != state->plan.backward;

	if (backward != state->is_moving_backward)
	{
		state->is_moving_backward = backward;
		if (state->is_in_slice)
			row_scan_turn(state->rows);
	}

	while (!state->is_in_slice || !row_scan_next(state->rows, slot))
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
	WideScanState *state = (WideScanState *) node;

	if (state->rows != NULL)
		row_scan_end(state->rows);
}

static void
explain_scan(CustomScanState *node, List *ancestors, ExplainState *es)
{
	WideScanState *state = (WideScanState *) node;

	explain_wide_scan(&node->ss, &state->plan, state->rows, ancestors, es);
}

static const CustomExecMethods wide_exec_methods = {
	.CustomName = WIDE_SCAN_NAME,
	.BeginCustomScan = begin_scan,
	.ExecCustomScan = execute_scan,
	.EndCustomScan = end_scan,
	.ReScanCustomScan = restart_scan,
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
