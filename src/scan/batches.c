/*
 * batches.c
 *	  Lets a parent node take a scan's rows in batches.
 */
#include "postgres.h"

#include "executor/instrument.h"

#include "scan/batches.h"
#include "scan/pass.h"

const Selection *
batches_next(PlanState *scan)
{
	WideScanState *state = (WideScanState *) scan;
	bool found;

	if (scan->instrument != NULL)
		InstrStartNode(scan->instrument);
	found = pass_next_batch(state);
	if (scan->instrument != NULL)
		InstrStopNode(scan->instrument, state->batch.count);
	return found ? &state->batch : NULL;
}

static BatchExpr *
output_of(PlanState *scan, int member)
{
	WideScanState *state = (WideScanState *) scan;
	List *members = scan->plan->targetlist;
	ListCell *cell;

	if (state->outputs == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(scan->state->es_query_cxt);

		state->outputs = palloc(list_length(members) * sizeof(BatchExpr *));
		foreach(cell, members)
			state->outputs[foreach_current_index(cell)] =
				batch_expr_create(&state->node.ss, lfirst_node(TargetEntry, cell)->expr);
		MemoryContextSwitchTo(caller);
	}
	return state->outputs[member];
}

Vector
batches_output(PlanState *scan, int member, const Selection *rows)
{
	return batch_expr_evaluate(output_of(scan, member), rows);
}

void
batches_narrow(PlanState *scan, int member, Selection *rows, uint16 *room)
{
	filter_by_condition(output_of(scan, member), rows, room);
}
