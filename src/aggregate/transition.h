/*
 * transition.h
 *	  Advances one aggregate's states by batches of values.
 */
#ifndef WIDECOL_TRANSITION_H
#define WIDECOL_TRANSITION_H

#include "fmgr.h"
#include "nodes/execnodes.h"

#include "aggregate/kernels.h"
#include "format/block.h"

typedef struct Transition
{
	int nargs;
	Kernel kernel; /* or NULL */
	FunctionCallInfo advance;
	FunctionCallInfo serialize; /* NULL if the state has an SQL type */
	NullableDatum initial;
	int16 length;
	bool by_value;
	MemoryContext state_context;
} Transition;

/* Whether a partial result of this aggregate can be worked out here. */
extern bool transition_is_possible(const Aggref *aggregate);

/*
 * States live in the per-tuple memory of "states". "is_shared" says that another kind of aggregate
 * may be finished from them.
 */
extern void transition_init(Transition *transition, const Aggref *aggregate, bool is_shared,
							ExprContext *states);

extern NullableDatum transition_begin(const Transition *transition);

/* Takes the rows from "first" up to "end" of a vector for each argument. */
extern void transition_advance(const Transition *transition, NullableDatum *state,
							   const Vector *arguments, int first, int end, bool has_nulls);

/* What the node that finalizes the aggregate takes. */
extern NullableDatum transition_result(const Transition *transition, NullableDatum state);

#endif
