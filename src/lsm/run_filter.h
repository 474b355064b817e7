/*
 * run_filter.h
 *	  Tells a load which of its keys a run holds.
 */
#ifndef WIDECOL_RUN_FILTER_H
#define WIDECOL_RUN_FILTER_H

#include "lsm/manifest.h"

/* Sets suspect[i] for each i in "sought" if the run has the i'th entry's key, or is stale. */
extern void run_filter_check(const Tree *tree, const Run *run, const Entry *entries,
							 const int *sought, int nsought, bool *suspect);

#endif
