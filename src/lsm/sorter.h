/*
 * sorter.h
 *	  Sorts entries in private memory, as nodes with no links.
 */
#ifndef WIDECOL_SORTER_H
#define WIDECOL_SORTER_H

#include "lsm/node.h"

/* What sorting takes for each entry, besides its node. */
#define SORTER_ENTRY_BYTES 32

typedef struct Sorter
{
	MemoryContext context;
	uint32 count;
	uint64 bytes;

	/* The rest is private. */
	char *free;
	size_t free_bytes;
	struct SortItem *items;
	uint32 capacity;
} Sorter;

/* All its memory is in CurrentMemoryContext. It grows past "capacity" if it must. */
extern void sorter_init(Sorter *sorter, uint32 capacity);

extern void sorter_add(Sorter *sorter, const Entry *entry, LogPlace place);

/* Returns all the nodes, in order. Nothing more can be added. */
extern MemtableNode **sorter_finish(Sorter *sorter);

#endif
