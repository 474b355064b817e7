/*
 * kernels.h
 *	  Loops that do the work of the commonest aggregates' transition functions.
 */
#ifndef WIDECOL_KERNELS_H
#define WIDECOL_KERNELS_H

/*
 * Advances a state, in the form that PostgreSQL gives it, by one or more values that are not NULL.
 * False, with nothing changed, if the values need the aggregate's own function.
 */
typedef bool (*Kernel)(NullableDatum *state, const Datum *values, int count);

/* NULL if there is none. The state is good for this aggregate, but not for others that share it. */
extern Kernel kernel_for(Oid aggregate);

#endif
