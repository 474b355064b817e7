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

static void
check_memtable(const Memtable *memtable, const Entry *entries, const ClusteringBounds *bounds,
			   int nentries, bool *suspect)
{
	KeyCut *cuts = palloc(nentries * sizeof(KeyCut));
	MemtableNode **below = palloc(nentries * sizeof(MemtableNode *));
	int *sought = palloc(nentries * sizeof(int));
	int count = 0;

	for (int i = 0; i < nentries; i++)
	{
		if (suspect[i] || !clustering_bounds_overlap(&memtable->contents.bounds, &bounds[i]))
			continue;
		cuts[count] = key_slice(&entries[i]).low;
		sought[count++] = i;
	}

	skiplist_last_below_each(memtable, cuts, count, below);
	for (int i = 0; i < count; i++)
	{
		const MemtableNode *node = skiplist_next(memtable, below[i]);

		suspect[sought[i]] =
			node != NULL && positions_share_key(node_position(node), entries[sought[i]].position);
	}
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
		if (memtable == NULL)
		{
			/* It has just become a run, which this manifest does not list. */
			memset(suspect, true, nentries);
			return;
		}
		check_memtable(memtable, entries, bounds, nentries, suspect);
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
