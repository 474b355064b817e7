/*
 * memtable.h
 *	  A memtable is a sorted copy of a log segment, in shared memory.
 *
 * Whoever finds one missing or behind catches it up from the log. Crash recovery, standbys and
 * eviction therefore need nothing of their own, and a load may leave it behind until someone reads.
 */
#ifndef WIDECOL_MEMTABLE_H
#define WIDECOL_MEMTABLE_H

#include "lsm/manifest.h"
#include "lsm/memtable_pool.h"

/* Returns it share-locked, holding at least all of "log", which is not empty. NULL if stale. */
extern Memtable *memtable_open(const Tree *tree, const Stream *log);
extern void memtable_close(Memtable *memtable);

/* The same, but either its skip list or else its set of keys may be the one to hold all. */
extern Memtable *memtable_open_for_keys(const Tree *tree, const Stream *log);

/* Whether opening it now would take no catching up. */
extern bool memtable_is_current(const Tree *tree, const Stream *log);

/*
 * Adds the batch that ends a segment and begins at "offset", which saves reading it back. The
 * segment will be sealed at "limit".
 */
extern void memtable_add_batch(const Tree *tree, const LogSegment *segment, uint64 offset,
							   uint64 limit, const Entry *entries, int nentries);

/* How much of the pool it takes. */
extern uint64 memtable_bytes(const Tree *tree, const Stream *log);

extern void memtable_discard(const Tree *tree, const Stream *log);

#endif
