/*
 * slices.h
 *	  Steps through the slices of the key space that a scan's comparisons leave.
 *
 * The slices do not overlap, and those of one partition come in key order. Those of a local
 * index, which has no partition columns, leave the token out.
 */
#ifndef WIDECOL_SLICES_H
#define WIDECOL_SLICES_H

#include "format/slice.h"
#include "scan/comparison.h"

typedef struct Slices Slices;

/*
 * Starts before the first slice, or after the last. values[i] belongs to comparisons[i]. The result
 * lives in CurrentMemoryContext, and borrows the layout and what the values point to.
 */
extern Slices *slices_begin(const KeyLayout *layout, const Comparison *comparisons,
							const NullableDatum *values, int ncomparisons, bool at_end);

/* Moves one slice either way; false if that passes the end. "slice" lasts until the next call. */
extern bool slices_step(Slices *slices, bool backward, KeySlice *slice);

#endif
