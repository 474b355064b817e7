/*
 * memtable.h
 *	  A memtable is a sorted copy of a log segment, in shared memory.
 *
 * Whoever finds one missing or behind catches it up from the log. Crash recovery, standbys and
 * eviction therefore need nothing of their own.
 */
#ifndef WIDECOL_MEMTABLE_H
#define WIDECOL_MEMTABLE_H

#include "lsm/memtable_pool.h"
#include "lsm/tree.h"
#include "storage/stream.h"

/* Returns it share-locked, holding at least all of "log", which is not empty. NULL if stale. */
extern Memtable *memtable_open(const Tree *tree, const Stream *log);
extern void memtable_close(Memtable *memtable);

/* Adds the batch that ends "log" and begins at "offset", which saves reading it back. */
extern void memtable_add_batch(const Tree *tree, const Stream *log, uint64 offset,
							   const Entry *entries, int nentries);

extern void memtable_discard(const Tree *tree, const Stream *log);

#endif
