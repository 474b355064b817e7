/*
 * presence.c
 *	  Tells cheaply that most new keys are new.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "lsm/memtable.h"
#include "lsm/presence.h"
#include "lsm/skiplist.h"
#include "lsm/source.h"

static KeySlice
key_slice(const Entry *entry)
{
	return position_slice(entry->position, position_key_length(entry->position));
}

static bool
memtable_holds(const Memtable *memtable, const Entry *entry, const ClusteringBounds *bounds)
{
	KeySlice slice = key_slice(entry);
	const MemtableNode *node;

	if (!clustering_bounds_overlap(&memtable->contents.bounds, bounds))
		return false;
	node = skiplist_next(memtable, skiplist_last_below(memtable, &slice.low));
	return node != NULL && positions_share_key(node_position(node), entry->position);
}

void
presence_check(const Tree *tree, const Manifest *manifest, const Entry *entries, int nentries,
			   bool *suspect)
{
	ClusteringBounds *bounds = palloc(nentries * sizeof(ClusteringBounds));

	for (int i = 0; i < nentries; i++)
	{
		KeySlice slice = key_slice(&entries[i]);

		bounds[i] = clustering_bounds_of_slice(&slice);
		suspect[i] = false;
	}

	for (int s = 0; s < manifest->nsegments; s++)
	{
		Memtable *memtable;

		if (manifest->segments[s].nentries == 0)
			continue;
		memtable = memtable_open(tree, &manifest->segments[s].stream);
		for (int i = 0; i < nentries; i++)
			suspect[i] =
				suspect[i] || memtable == NULL || memtable_holds(memtable, &entries[i], &bounds[i]);
		if (memtable != NULL)
			memtable_close(memtable);
	}

	for (const Run *run = manifest->runs; run < manifest->runs + manifest->nruns; run++)
		for (int i = 0; i < nentries; i++)
			if (!suspect[i] && clustering_bounds_overlap(&run->bounds, &bounds[i]))
			{
				KeySlice slice = key_slice(&entries[i]);

				suspect[i] = run_may_hold(tree, run, &slice);
			}
}
