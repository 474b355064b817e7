/*
 * predicate.h
 *	  SERIALIZABLE's predicate locks, by partition.
 */
#ifndef WIDECOL_PREDICATE_H
#define WIDECOL_PREDICATE_H

#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "format/entry.h"

/* Call before reading, so that a writer either is seen or sees the lock. */
extern void predicate_lock_slice(Relation relation, const KeySlice *slice, Snapshot snapshot);

/* Call once the entries can be read, or when they are refused as duplicates. */
extern void predicate_check_write(Relation relation, const Entry *entries, int nentries);
extern void predicate_check_partition(Relation relation, const char *key);

#endif
