/*
 * space.h
 *	  Finds free pages. There is no free list: what no manifest names is free.
 */
#ifndef WIDECOL_SPACE_H
#define WIDECOL_SPACE_H

#include "lsm/manifest.h"

/* The extents in use, in block order. It is true only while LOCK_ALLOCATE is held. */
typedef struct SpaceMap
{
	int nextents;
	Extent *extents;
	BlockNumber used_pages; /* not counting runs being written */
	BlockNumber log_pages;
	BlockNumber end; /* one past the last block in use */
} SpaceMap;

extern SpaceMap space_map_read(Relation relation);

/*
 * Gives an output room for "length" bytes in all, and records that in the manifest. A stream with
 * no id gets one, and is a new run or log segment. The caller holds the output's lock.
 */
extern void space_reserve(const Tree *tree, Output output, Stream *stream, uint64 length,
						  uint64 expected_length);

/* Frees the pages of a run that was not finished. The caller holds the output's lock. */
extern void space_release(const Tree *tree, Output output);

/* Overwrites whatever the free pages still hold. */
extern void space_erase_free_pages(Relation relation);

#endif
