/*
 * transition.c
 *	  Advances one aggregate's states, by a kernel or else by its own transition function.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "parser/parse_agg.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "aggregate/transition.h"

/*
 * Built-in functions ask their caller for nothing but memory, and need no check of rights. Those
 * that collect their input are left out, since people count on getting it in clustering order.
 */
bool
transition_is_possible(const Aggref *aggregate)
{
	Oid function = aggregate->aggfnoid;

	return function < FirstGenbkiObjectId && function != F_ARRAY_AGG_ANYARRAY &&
		   function != F_ARRAY_AGG_ANYNONARRAY && function != F_STRING_AGG_TEXT_TEXT &&
		   function != F_STRING_AGG_BYTEA_BYTEA;
}

static FunctionCallInfo
prepare_call(Oid function, int nargs, Oid collation, AggState *caller)
{
	FunctionCallInfo call = palloc(SizeForFunctionCallInfo(nargs));
	FmgrInfo *info = palloc(sizeof(FmgrInfo));

	fmgr_info(function, info);
	InitFunctionCallInfoData(*call, info, nargs, collation, (Node *) caller, NULL);
	return call;
}

static NullableDatum
read_initial_state(HeapTuple definition, Oid type)
{
	NullableDatum initial;
	Oid input;
	Oid parameter;

	initial.value =
		SysCacheGetAttr(AGGFNOID, definition, Anum_pg_aggregate_agginitval, &initial.isnull);
	if (initial.isnull)
		return initial;
	getTypeInputInfo(type, &input, &parameter);
	initial.value = OidInputFunctionCall(input, TextDatumGetCString(initial.value), parameter, -1);
	return initial;
}

void
transition_init(Transition *transition, const Aggref *aggregate, bool is_shared,
				ExprContext *states)
{
	HeapTuple tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate->aggfnoid));
	AggState *caller = makeNode(AggState); /* for AggCheckCallContext */
	int nargs = list_length(aggregate->args);
	Form_pg_aggregate definition;
	Oid types[FUNC_MAX_ARGS];
	Expr *call; /* tells a polymorphic function its types */

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate->aggfnoid);
	definition = (Form_pg_aggregate) GETSTRUCT(tuple);
	caller->curaggcontext = states;

	*transition = (Transition) {
		.nargs = nargs,
		.kernel = is_shared ? NULL : kernel_for(aggregate->aggfnoid),
		.advance = prepare_call(definition->aggtransfn, 1 + nargs, aggregate->inputcollid, caller),
		.initial = read_initial_state(tuple, aggregate->aggtranstype),
		.state_context = states->ecxt_per_tuple_memory};
	build_aggregate_transfn_expr(types, get_aggregate_argtypes((Aggref *) aggregate, types), 0,
								 aggregate->aggvariadic, aggregate->aggtranstype,
								 aggregate->inputcollid, definition->aggtransfn, InvalidOid, &call,
								 NULL);
	fmgr_info_set_expr((Node *) call, transition->advance->flinfo);
	if (aggregate->aggtranstype == INTERNALOID)
		transition->serialize = prepare_call(definition->aggserialfn, 1, InvalidOid, caller);
	get_typlenbyval(aggregate->aggtranstype, &transition->length, &transition->by_value);
	ReleaseSysCache(tuple);
}

static NullableDatum
keep_state(const Transition *transition, NullableDatum state)
{
	MemoryContext caller;

	if (state.isnull || transition->by_value)
		return state;
	caller = MemoryContextSwitchTo(transition->state_context);
	state.value = datumCopy(state.value, false, transition->length);
	MemoryContextSwitchTo(caller);
	return state;
}

NullableDatum
transition_begin(const Transition *transition)
{
	return keep_state(transition, transition->initial);
}

/* No built-in strict function returns NULL, so a NULL state is one that has had no input. */
static void
advance_by_row(const Transition *transition, NullableDatum *state, const Vector *arguments, int row)
{
	FunctionCallInfo call = transition->advance;
	bool strict = call->flinfo->fn_strict;
	NullableDatum next;

	for (int i = 0; i < transition->nargs; i++)
	{
		call->args[1 + i] = (NullableDatum) {arguments[i].values[row], arguments[i].nulls[row]};
		if (strict && arguments[i].nulls[row])
			return;
	}
	if (strict && state->isnull)
	{
		*state = keep_state(transition, call->args[1]);
		return;
	}

	call->args[0] = *state;
	call->isnull = false;
	next.value = FunctionCallInvoke(call);
	next.isnull = call->isnull;
	if (!transition->by_value && next.value != state->value)
	{
		next = keep_state(transition, next);
		if (!state->isnull)
			pfree(DatumGetPointer(state->value));
	}
	*state = next;
}

static pg_noinline bool
run_kernel_without_nulls(Kernel kernel, NullableDatum *state, const Vector *argument, int first,
						 int end)
{
	Datum present[MAX_BLOCK_ENTRIES];
	int count = 0;

	for (int row = first; row < end; row++)
	{
		present[count] = argument->values[row];
		count += !argument->nulls[row];
	}
	return count == 0 || kernel(state, present, count);
}

void
transition_advance(const Transition *transition, NullableDatum *state, const Vector *arguments,
				   int first, int end, bool has_nulls)
{
	Kernel kernel = transition->kernel;

	if (kernel != NULL &&
		(has_nulls ? run_kernel_without_nulls(kernel, state, arguments, first, end)
				   : kernel(state, transition->nargs > 0 ? arguments->values + first : NULL,
							end - first)))
		return;
	for (int row = first; row < end; row++)
		advance_by_row(transition, state, arguments, row);
}

NullableDatum
transition_result(const Transition *transition, NullableDatum state)
{
	FunctionCallInfo call = transition->serialize;

	if (call == NULL || state.isnull)
		return state;
	call->args[0] = state;
	call->isnull = false;
	state.value = FunctionCallInvoke(call);
	state.isnull = call->isnull;
	return state;
}
