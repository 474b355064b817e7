/*
 * zones.h
 *	  Turns comparisons into the filters by which a scan skips row groups.
 */
#ifndef WIDECOL_ZONES_H
#define WIDECOL_ZONES_H

#include "format/zone.h"
#include "scan/comparison.h"

extern bool zones_can_apply(const Comparison *comparison);

/*
 * Makes a filter per column from the USE_ZONE comparisons, and returns how many. values[i] belongs
 * to comparisons[i], and "filters" has room for as many. A value passes them all exactly when it
 * passes the filter.
 */
extern int zones_build(const Comparison *comparisons, const NullableDatum *values, int ncomparisons,
					   ZoneFilter *filters);

#endif
