/*
 * flush.h
 *	  Turns sealed log segments into runs.
 */
#ifndef WIDECOL_FLUSH_H
#define WIDECOL_FLUSH_H

#include "lsm/node.h"
#include "lsm/rewrite.h"

typedef enum FlushResult
{
	FLUSH_DONE,
	FLUSH_NEEDS_COMPACTION, /* the manifest has no room for another run */
	FLUSH_ABANDONED
} FlushResult;

/* Flushes the segments that are sealed now. Takes LOCK_FLUSH. */
extern FlushResult flush_sealed_segments(const Tree *tree, Upkeep *upkeep);

/*
 * Adds a run of frozen inserts that never were in the log, and hide nothing. The nodes are in
 * order and hold their values; repeats are left out. Compacts as due, and takes LOCK_FLUSH.
 */
extern void flush_nodes(const Tree *tree, MemtableNode *const *nodes, uint32 count);

#endif
