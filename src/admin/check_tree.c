/*
 * check_tree.c
 *	  Reads every byte of a log segment or a run, and checks it against the manifest.
 */
#include "postgres.h"

#include "access/transam.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "admin/check_tree.h"
#include "lsm/batch.h"
#include "lsm/fetch.h"
#include "lsm/index_cache.h"
#include "lsm/source.h"
#include "storage/damage.h"

typedef struct Check
{
	Tree tree;
	const Ring *ring;
	int range;
	const Stream *stream;
	uint64 nentries;
} Check;

static void
require(const Check *check, bool condition, const char *problem)
{
	if (!condition)
		report_damage_at(&check->tree, check->stream, 0, problem);
}

static void
check_entry(Check *check, const Entry *entry)
{
	const Position *position = entry->position;

	check->nentries++;
	require(check, ring_find_key(check->ring, position->data, position->length) == check->range,
			"An entry belongs to another range.");
	require(
		check,
		entry->kind <= ENTRY_LOCK && (entry->kind == ENTRY_REKEY) == (entry->successor != NULL) &&
			(entry->kind == ENTRY_LOCK) == (position_generation(position) >= FIRST_LOCK_GENERATION),
		"An entry is of no known kind.");
}

void
check_segment(Relation relation, const Ring *ring, int range, const LogSegment *segment)
{
	Check check = {ring_tree(relation, ring, range), ring, range, &segment->stream};
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "widecol check", ALLOCSET_DEFAULT_SIZES);

	for (uint64 offset = 0; offset < segment->stream.length; MemoryContextReset(scratch))
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);
		EntryBlock *block = batch_read(&check.tree, check.stream, &offset);

		MemoryContextSwitchTo(caller);
		if (block == NULL)
			return;
		for (int row = 0; row < block->nentries; row++)
		{
			Entry entry;

			block_get_header(block, row, &entry);
			check_entry(&check, &entry);
		}
	}
	require(&check, check.nentries == segment->nentries,
			"A log segment has another number of entries than its manifest says.");
}

static void
check_zones(const Check *check, const EntryBlock *block)
{
	for (int column = HIDDEN_COLUMNS; column < HIDDEN_COLUMNS + block->natts; column++)
	{
		const Chunk *chunk = &block->chunks[column];
		const Vector *vector = &block->vectors[column];

		if (!(chunk->flags & CHUNK_HAS_ZONE) || vector->values == NULL)
			continue;
		for (int row = 0; row < block->nentries; row++)
		{
			int64 rank = zone_rank(block->types[column].class, vector->values[row]);

			require(check,
					vector->nulls[row] || (rank >= chunk->zone.min && rank <= chunk->zone.max),
					"A value lies outside its row group's min and max.");
		}
	}
}

static void
check_run_entry(Check *check, const Run *run, EntryBlock *block, int row, StringInfo saved)
{
	const Position *previous = saved->len > 0 ? (const Position *) saved->data : NULL;
	Entry entry;

	block_get_header(block, row, &entry);
	check_entry(check, &entry);
	require(check, previous == NULL || position_compare(previous, entry.position) < 0,
			"A run's entries are out of order.");
	require(check,
			block_hidden(block, HIDDEN_CONTINUES, row) ==
				(previous != NULL && positions_share_chain(previous, entry.position)),
			"An entry is marked as part of the wrong row.");
	require(check,
			!TransactionIdIsValid(entry.xid) ||
				(!TransactionIdPrecedes(entry.xid, run->oldest_xid) &&
				 !TransactionIdFollows(entry.xid, run->newest_xid)),
			"An entry's transaction lies outside those that its run records.");
	require(check,
			!(run->has_no_locks && entry.kind == ENTRY_LOCK) &&
				!(run->has_no_tiebreakers && position_tiebreaker(entry.position) > 0),
			"A run holds a kind of entry that its manifest denies.");

	if (row == 0 || previous == NULL ||
		position_partition_hash(previous) != position_partition_hash(entry.position))
	{
		KeySlice slice = position_slice(entry.position, entry.position->length);
		ClusteringBounds bounds = clustering_bounds_of_slice(&slice);

		require(check,
				clustering_bounds_overlap(&run->bounds, &bounds) &&
					run_may_hold_partition(&check->tree, run, slice_partition_hash(&slice)),
				"A run's Bloom filter or bounds deny a key that it holds.");
	}
	position_save(saved, entry.position);
}

/* A seek through the sparse index must find each block that a scan does. False if stale. */
static bool
check_index(const Check *check, Source *seeker, const Position *first)
{
	SourceResult result;

	seeker->query->slice = position_slice(first, first->length);
	result = seeker->methods->seek(seeker);
	require(check,
			result == SOURCE_STALE ||
				(result == SOURCE_READY &&
				 position_compare(block_position(seeker->block, 0), first) == 0),
			"A run's index does not lead to one of its row groups.");
	return result != SOURCE_STALE;
}

void
check_run(Relation relation, const Ring *ring, int range, const Run *run)
{
	Check check = {ring_tree(relation, ring, range), ring, range, &run->stream};
	SourceQuery scan = {.tree = check.tree, .slice = WHOLE_RING};
	SourceQuery lookup = {.tree = check.tree, .backward = true};
	Source *source = run_source_create(&scan, run);
	Source *seeker = run_source_create(&lookup, run);
	const ColumnSet *columns = column_set_create(tree_descriptor(relation), NULL);
	SourceResult result;
	StringInfoData previous;

	/* What counts is the index as it is stored now. */
	index_cache_clear();
	initStringInfo(&previous);
	for (result = source->methods->seek(source); result == SOURCE_READY;
		 result = source->methods->next(source))
	{
		if (!source->methods->load(source, columns, excerpt_of_all(source->block->nentries)) ||
			!check_index(&check, seeker, block_position(source->block, 0)))
			return;
		check_zones(&check, source->block);
		for (int row = 0; row < source->block->nentries; row++)
			check_run_entry(&check, run, source->block, row, &previous);
	}
	require(&check, result == SOURCE_STALE || check.nentries == run->nentries,
			"A run has another number of entries than its manifest says.");
}
