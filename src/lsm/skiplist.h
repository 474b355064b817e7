/*
 * skiplist.h
 *	  Keeps a memtable's nodes in order. The caller holds the memtable's lock.
 */
#ifndef WIDECOL_SKIPLIST_H
#define WIDECOL_SKIPLIST_H

#include "lsm/node.h"

/* The last node below the cut, or NULL. */
extern MemtableNode *skiplist_last_below(const Memtable *memtable, const KeyCut *cut);

/* False if it is plain, without a look at any node, that none lies in the slice. */
extern bool skiplist_may_hold(const Memtable *memtable, const KeySlice *slice);

/* Starts fetching what searches for these entries will read, so that their cache misses overlap. */
extern void skiplist_prefetch(const Memtable *memtable, const Entry *entries, int count);

/* The node after NULL is the first. */
static inline MemtableNode *
skiplist_next(const Memtable *memtable, const MemtableNode *node)
{
	return pool_address(node ? node->next[0] : memtable->contents.head[0]);
}

static inline MemtableNode *
skiplist_previous(const MemtableNode *node)
{
	return pool_address(node->previous);
}

/* Returns NULL, with the list as it was, if the pool has no memory. */
extern MemtableNode *skiplist_insert(Memtable *memtable, const Entry *entry, LogPlace place);

extern void skiplist_unlink(Memtable *memtable, MemtableNode *node);

#endif
