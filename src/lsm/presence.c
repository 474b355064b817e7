/*
 * presence.c
 *	  Tells cheaply that most new keys are new.
 */
#include "postgres.h"

#include "lsm/key_set.h"
#include "lsm/memtable.h"
#include "lsm/presence.h"
#include "lsm/run_filter.h"
#include "lsm/skiplist.h"
#include "lsm/source.h"

/* Fewer keys than this are left to the caller's own search, once a Bloom filter lets them by. */
#define LEAST_BATCH 8

typedef struct Check
{
	const Entry *entries;
	int nentries;
	bool *suspect;
	ClusteringBounds *bounds;
	ClusteringBounds all_bounds;

	/* The entries to look for in one source. */
	int *sought;
	int nsought;
	bool is_stale;
} Check;

static KeySlice
key_slice(const Entry *entry)
{
	return position_slice(entry->position, position_key_length(entry->position));
}

/* False if there are none. */
static bool
choose_sought(Check *check, const ClusteringBounds *source)
{
	check->nsought = 0;
	if (!clustering_bounds_overlap(source, &check->all_bounds))
		return false;
	for (int i = 0; i < check->nentries; i++)
		if (!check->suspect[i] && clustering_bounds_overlap(source, &check->bounds[i]))
			check->sought[check->nsought++] = i;
	return check->nsought > 0;
}

static void
check_skiplist(Check *check, const Memtable *memtable)
{
	skiplist_prefetch(memtable, check->entries, check->nentries);
	for (int i = 0; i < check->nsought; i++)
	{
		const Entry *entry = &check->entries[check->sought[i]];
		KeySlice key = key_slice(entry);
		const MemtableNode *node = skiplist_next(memtable, skiplist_last_below(memtable, &key.low));

		check->suspect[check->sought[i]] =
			node != NULL && positions_share_key(node_position(node), entry->position);
	}
}

static void
check_key_set(Check *check, const Memtable *memtable)
{
	uint64 *hashes = palloc(check->nsought * sizeof(uint64));

	for (int i = 0; i < check->nsought; i++)
	{
		hashes[i] = position_key_hash(check->entries[check->sought[i]].position);
		key_set_prefetch(memtable, hashes[i]);
	}
	for (int i = 0; i < check->nsought; i++)
		check->suspect[check->sought[i]] = key_set_may_hold(memtable, hashes[i]);
}

static void
check_segment(Check *check, const Tree *tree, const Stream *log)
{
	Memtable *memtable = memtable_open_for_keys(tree, log);

	if (memtable == NULL)
	{
		check->is_stale = true;
		return;
	}
	if (choose_sought(check, &memtable->contents.bounds))
	{
		if (memtable->contents.keys.log_offset >= log->length)
			check_key_set(check, memtable);
		else
			check_skiplist(check, memtable);
	}
	memtable_close(memtable);
}

static void
check_run(Check *check, const Tree *tree, const Run *run)
{
	if (!choose_sought(check, &run->bounds))
		return;
	if (check->nentries >= LEAST_BATCH)
	{
		run_filter_check(tree, run, check->entries, check->sought, check->nsought, check->suspect);
		return;
	}
	for (int i = 0; i < check->nsought; i++)
		check->suspect[check->sought[i]] = run_may_hold_partition(
			tree, run, position_partition_hash(check->entries[check->sought[i]].position));
}

void
presence_check(const Tree *tree, Manifest *manifest, const Entry *entries, int nentries,
			   bool *suspect)
{
	Check check = {entries,
				   nentries,
				   memset(suspect, false, nentries),
				   palloc(nentries * sizeof(ClusteringBounds)),
				   EMPTY_CLUSTERING_BOUNDS,
				   palloc(nentries * sizeof(int))};

	for (int i = 0; i < nentries; i++)
	{
		KeySlice slice = key_slice(&entries[i]);

		check.bounds[i] = clustering_bounds_of_slice(&slice);
		clustering_bounds_widen(&check.all_bounds, &check.bounds[i]);
	}

	/* A segment that has just been flushed is a run in the next manifest. */
	do
	{
		if (check.is_stale)
			manifest_read(tree->relation, tree->manifest_block, manifest);
		check.is_stale = false;
		for (int s = 0; s < manifest->nsegments && !check.is_stale; s++)
			/* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): manifest_read checks it */
			if (manifest->segments[s].nentries > 0)
				check_segment(&check, tree, &manifest->segments[s].stream);
	} while (check.is_stale);

	for (int r = 0; r < manifest->nruns; r++)
		check_run(&check, tree, &manifest->runs[r]);
}
