/*
 * build.h
 *	  Fills a secondary index from its table, and checks one against it.
 */
#ifndef WIDECOL_BUILD_H
#define WIDECOL_BUILD_H

#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "table/unique.h"

/*
 * With no snapshot, writers are locked out, and each version that any snapshot sees gets an entry;
 * it returns the number of live rows. With one, later writers add their own entries.
 */
extern double secondary_build(Relation table, Relation index, Snapshot snapshot);

extern DuplicateSearch secondary_find_duplicate(Relation table, Relation index);

/* How many of the rows that a snapshot sees lack their entry. */
extern int64 secondary_count_missing(Relation table, Relation index, Snapshot snapshot);

#endif
