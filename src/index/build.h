/*
 * build.h
 *	  Fills a secondary index from its table, and checks one against it.
 */
#ifndef WIDECOL_BUILD_H
#define WIDECOL_BUILD_H

#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "table/unique.h"

/* Others may be writing, if they add their own entries. Returns the number of live rows. */
extern double secondary_build(Relation table, Relation index);

extern DuplicateSearch secondary_find_duplicate(Relation table, Relation index);

/* How many of the rows that a snapshot sees lack their entry. */
extern int64 secondary_count_missing(Relation table, Relation index, Snapshot snapshot);

#endif
