/*
 * ranges.h
 *	  Which ranges of a ring a scan's comparisons leave to be read.
 */
#ifndef WIDECOL_RANGES_H
#define WIDECOL_RANGES_H

#include "ring/ring.h"
#include "scan/comparison.h"

/* "ring" is that of the key which is read: the table's, or an index's. */
extern bool ranges_depend_on(const Ring *ring, const Comparison *comparison);

/*
 * Sets a flag for each of the ring's ranges, and returns how many are to be read. values[i] belongs
 * to comparisons[i], and is used only if the ranges depend on it.
 */
extern int ranges_select(const Ring *ring, const KeyLayout *table_layout,
						 const Comparison *comparisons, const NullableDatum *values,
						 int ncomparisons, bool *selected);

#endif
