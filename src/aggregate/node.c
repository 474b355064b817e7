/*
 * node.c
 *	  The plan node that works out partial aggregates from a scan's batches.
 *
 * A node above combines partial results, so a group may be returned more than once. That bounds
 * memory: when the groups outgrow work_mem, they are returned and forgotten.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/tlist.h"

#include "aggregate/groups.h"
#include "aggregate/node.h"
#include "scan/batches.h"

/* Where an aggregate's inputs are in the scan's target list. */
typedef struct Inputs
{
	int first_argument;
	int filter; /* or -1 */
} Inputs;

typedef struct AggregateState
{
	CustomScanState node;
	PlanState *scan;
	int nkeys;
	int naggregates;
	Transition *transitions;
	Inputs *inputs;

	Groups *groups;
	MemoryContext group_context;
	int returned; /* of the groups */
	bool scan_is_done;

	Vector *vectors; /* one for each input */
	Streak *streaks;
	Streak *filtered_streaks;
} AggregateState;

List *
aggregate_inputs(List *outputs)
{
	List *inputs = NIL;
	ListCell *cell;

	foreach(cell, outputs)
	{
		const Aggref *aggregate = lfirst(cell);

		if (!IsA(aggregate, Aggref))
			inputs = lappend(inputs, lfirst(cell));
		else
		{
			inputs = list_concat(inputs, get_tlist_exprs(aggregate->args, true));
			if (aggregate->aggfilter != NULL)
				inputs = lappend(inputs, aggregate->aggfilter);
		}
	}
	return inputs;
}

static bool
state_is_shared(const Aggref *aggregate, List *aggregates)
{
	ListCell *cell;

	foreach(cell, aggregates)
	{
		const Aggref *other = lfirst(cell);

		if (other->aggtransno == aggregate->aggtransno && other->aggfnoid != aggregate->aggfnoid)
			return true;
	}
	return false;
}

static void
prepare_aggregates(AggregateState *state, List *aggregates, ExprContext *states)
{
	int next_input = state->nkeys;

	state->naggregates = list_length(aggregates);
	state->transitions = palloc(state->naggregates * sizeof(Transition));
	state->inputs = palloc(state->naggregates * sizeof(Inputs));
	for (int i = 0; i < state->naggregates; i++)
	{
		const Aggref *aggregate = list_nth(aggregates, i);

		transition_init(&state->transitions[i], aggregate, state_is_shared(aggregate, aggregates),
						states);
		state->inputs[i].first_argument = next_input;
		next_input += list_length(aggregate->args);
		state->inputs[i].filter = aggregate->aggfilter ? next_input++ : -1;
	}
	state->vectors = palloc(next_input * sizeof(Vector));
}

static void
begin_aggregate(CustomScanState *node, EState *estate, int eflags)
{
	AggregateState *state = (AggregateState *) node;
	const CustomScan *plan = (const CustomScan *) node->ss.ps.plan;
	List *outputs = get_tlist_exprs(plan->custom_scan_tlist, true);
	ExprContext *states = CreateExprContext(estate);
	int most_streaks;

	state->scan = ExecInitNode(linitial(plan->custom_plans), estate, eflags);
	node->custom_ps = list_make1(state->scan);
	while (state->nkeys < list_length(outputs) && !IsA(list_nth(outputs, state->nkeys), Aggref))
		state->nkeys++;

	prepare_aggregates(state, list_copy_tail(outputs, state->nkeys), states);
	state->group_context = states->ecxt_per_tuple_memory;
	state->groups = groups_create(list_truncate(outputs, state->nkeys), state->transitions,
								  state->naggregates, state->group_context);
	most_streaks = state->nkeys > 0 ? MAX_BLOCK_ENTRIES : 1;
	state->streaks = palloc(sizeof(Streak) * 2 * most_streaks);
	state->filtered_streaks = state->streaks + most_streaks;
}

static void
advance(AggregateState *state, int aggregate, const Selection *rows, const Streak *streaks)
{
	const Transition *transition = &state->transitions[aggregate];
	int first_argument = state->inputs[aggregate].first_argument;
	Vector *arguments = state->vectors + first_argument;
	bool has_nulls = false;

	for (int i = 0; i < transition->nargs; i++)
	{
		arguments[i] = batches_output(state->scan, first_argument + i, rows);
		has_nulls |= memchr(arguments[i].nulls, true, rows->count) != NULL;
	}
	for (int row = 0; row < rows->count; row = streaks++->end)
		transition_advance(transition, &streaks->group[state->nkeys + aggregate], arguments, row,
						   streaks->end, has_nulls);
}

/* Arguments must not be evaluated for the rows that FILTER leaves out. */
static void
advance_filtered(AggregateState *state, int aggregate, const Selection *batch, int nstreaks)
{
	uint16 room[MAX_BLOCK_ENTRIES];
	Selection passed = *batch;
	int count = 0;
	int end = 0;

	batches_narrow(state->scan, state->inputs[aggregate].filter, &passed, room);
	for (const Streak *streak = state->streaks; streak < state->streaks + nstreaks; streak++)
	{
		int first = end;

		while (end < passed.count && passed.rows[end] <= batch->rows[streak->end - 1])
			end++;
		if (end > first)
			state->filtered_streaks[count++] = (Streak) {streak->group, end};
	}
	if (count > 0)
		advance(state, aggregate, &passed, state->filtered_streaks);
}

static void
add_batch(AggregateState *state, const Selection *batch)
{
	int nstreaks;

	for (int key = 0; key < state->nkeys; key++)
		state->vectors[key] = batches_output(state->scan, key, batch);
	nstreaks = groups_assign(state->groups, state->vectors, batch->count, state->streaks);
	for (int aggregate = 0; aggregate < state->naggregates; aggregate++)
	{
		if (state->inputs[aggregate].filter < 0)
			advance(state, aggregate, batch, state->streaks);
		else
			advance_filtered(state, aggregate, batch, nstreaks);
	}
}

static void
gather_groups(AggregateState *state)
{
	ExprContext *context = state->node.ss.ps.ps_ExprContext;

	groups_reset(state->groups);
	state->returned = 0;
	while (!state->scan_is_done &&
		   (groups_list(state->groups) == NIL ||
			MemoryContextMemAllocated(state->group_context, true) < (size_t) work_mem * 1024))
	{
		const Selection *batch = batches_next(state->scan);
		MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

		state->scan_is_done = batch == NULL;
		if (batch != NULL)
			add_batch(state, batch);
		MemoryContextSwitchTo(caller);
		ResetExprContext(context);
	}
}

static void
store_group(const AggregateState *state, GroupRow group, TupleTableSlot *slot)
{
	MemoryContext caller =
		MemoryContextSwitchTo(state->node.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);

	for (int i = 0; i < state->nkeys + state->naggregates; i++)
	{
		NullableDatum value =
			i < state->nkeys ? group[i]
							 : transition_result(&state->transitions[i - state->nkeys], group[i]);

		slot->tts_values[i] = value.value;
		slot->tts_isnull[i] = value.isnull;
	}
	MemoryContextSwitchTo(caller);
	ExecStoreVirtualTuple(slot);
}

/* Not through ExecScan, which under EvalPlanQual takes a node like this for a join of its rows. */
static TupleTableSlot *
execute_aggregate(CustomScanState *node)
{
	AggregateState *state = (AggregateState *) node;
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);
	ExprContext *context = node->ss.ps.ps_ExprContext;

	ResetExprContext(context);
	if (state->returned == list_length(groups_list(state->groups)))
		gather_groups(state);
	if (groups_list(state->groups) == NIL)
		return NULL;

	store_group(state, list_nth(groups_list(state->groups), state->returned++), slot);
	context->ecxt_scantuple = slot;
	return node->ss.ps.ps_ProjInfo ? ExecProject(node->ss.ps.ps_ProjInfo) : slot;
}

static void
restart_aggregate(CustomScanState *node)
{
	AggregateState *state = (AggregateState *) node;

	groups_reset(state->groups);
	state->returned = 0;
	state->scan_is_done = false;
	if (node->ss.ps.chgParam != NULL)
		UpdateChangedParamSet(state->scan, node->ss.ps.chgParam);
	ExecReScan(state->scan);
}

static void
end_aggregate(CustomScanState *node)
{
	ExecEndNode(((AggregateState *) node)->scan);
}

static const CustomExecMethods exec_methods = {
	.CustomName = WIDE_AGGREGATE_NAME,
	.BeginCustomScan = begin_aggregate,
	.ExecCustomScan = execute_aggregate,
	.EndCustomScan = end_aggregate,
	.ReScanCustomScan = restart_aggregate,
};

static Node *
create_state(CustomScan *scan)
{
	AggregateState *state = palloc0(sizeof(AggregateState));

	NodeSetTag(state, T_CustomScanState);
	state->node.methods = &exec_methods;
	return (Node *) state;
}

const CustomScanMethods wide_aggregate_methods = {
	.CustomName = WIDE_AGGREGATE_NAME,
	.CreateCustomScanState = create_state,
};
