/*
 * skiplist.h
 *	  Keeps a memtable's nodes in order. The caller holds the memtable's lock.
 */
#ifndef WIDECOL_SKIPLIST_H
#define WIDECOL_SKIPLIST_H

#include "lsm/node.h"

/* The last node below the cut, or NULL. */
extern MemtableNode *skiplist_last_below(const Memtable *memtable, const KeyCut *cut);

/* The same for many cuts, and much faster than one by one when they are far apart. */
extern void skiplist_last_below_each(const Memtable *memtable, const KeyCut *cuts, int count,
									 MemtableNode **below);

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

/* The entries that are about to be inserted in turn, under one hold of the lock. */
typedef struct SkiplistBatch
{
	const Entry *entries;
	int count;
	MemtableNode **below; /* NULL to begin with */
} SkiplistBatch;

/* Inserts entry "place.row". Returns NULL, having changed nothing, if the pool has no memory. */
extern MemtableNode *skiplist_insert(Memtable *memtable, SkiplistBatch *batch, LogPlace place);

extern void skiplist_unlink(Memtable *memtable, MemtableNode *node);

#endif
