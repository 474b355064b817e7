/*
 * loader.c
 *	  Fills an index by sorting its entries and writing them as runs, without the log.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "index/loader.h"
#include "lsm/flush.h"
#include "lsm/sorter.h"

#define FIRST_CAPACITY 64

struct IndexLoader
{
	IndexState *state;
	uint64 bytes;
	Sorter sorters[MAX_RANGES]; /* with no context until they have an entry */
};

IndexLoader *
index_loader_create(IndexState *state)
{
	IndexLoader *loader = palloc0(sizeof(IndexLoader));

	loader->state = state;
	return loader;
}

static void
write_range(IndexLoader *loader, int range)
{
	WideTable *storage = &loader->state->storage;
	Sorter *sorter = &loader->sorters[range];
	MemoryContext caller = MemoryContextSwitchTo(sorter->context);
	Tree tree;

	index_state_store_ring(loader->state);
	tree = ring_tree(storage->relation, storage->ring, range);
	flush_nodes(&tree, sorter_finish(sorter), sorter->count);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(sorter->context);
	loader->bytes -= sorter->bytes;
	*sorter = (Sorter) {0};
}

static int
fullest_range(const IndexLoader *loader)
{
	int fullest = 0;

	for (int range = 1; range < MAX_RANGES; range++)
		if (loader->sorters[range].bytes > loader->sorters[fullest].bytes)
			fullest = range;
	return fullest;
}

void
index_loader_add(IndexLoader *loader, const Entry *entry)
{
	const Position *position = entry->position;
	Sorter *sorter = &loader->sorters[ring_find_key(loader->state->storage.ring, position->data,
													position->length)];

	/* A value can be much longer than its key, as with trailing blanks. */
	if (node_values_size(entry) > MAX_VALUES_IN_NODE)
	{
		index_append(loader->state, entry, 1);
		return;
	}

	if (sorter->context == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(AllocSetContextCreate(
			GetMemoryChunkContext(loader), "widecol index load", ALLOCSET_DEFAULT_SIZES));

		sorter_init(sorter, FIRST_CAPACITY);
		MemoryContextSwitchTo(caller);
	}
	loader->bytes -= sorter->bytes;
	sorter_add(sorter, entry, (LogPlace) {0});
	loader->bytes += sorter->bytes;
	if (loader->bytes >= (uint64) maintenance_work_mem * 1024)
		write_range(loader, fullest_range(loader));
}

void
index_loader_finish(IndexLoader *loader)
{
	for (int range = 0; range < MAX_RANGES; range++)
		if (loader->sorters[range].count > 0)
			write_range(loader, range);
	pfree(loader);
}
