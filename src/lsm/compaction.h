/*
 * compaction.h
 *	  Chooses runs to merge, and puts the result in their place.
 *
 * Each function takes LOCK_COMPACT, and returns false if the work was abandoned.
 */
#ifndef WIDECOL_COMPACTION_H
#define WIDECOL_COMPACTION_H

#include "lsm/rewrite.h"

/* Takes LOCK_COMPACT. A worker has other ranges to serve, and gives up if it would have to wait. */
extern bool compaction_lock(const Tree *tree, const Upkeep *upkeep);

/* Whether the range has so many runs that reads suffer, and writers may soon wait. */
extern bool compaction_is_urgent(const Tree *tree);

/* Compacts until nothing is due. */
extern bool compact_as_due(const Tree *tree, Upkeep *upkeep);

extern bool compact_fully(const Tree *tree, Upkeep *upkeep);

/* Rewrites the runs that have entries to freeze, or all of them if that frees a tenth. */
extern bool compact_to_freeze(const Tree *tree, Upkeep *upkeep);

#endif
