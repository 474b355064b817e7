/*
 * run_filter.c
 *	  Tells a load which of its keys a run holds.
 *
 * A run stores a filter of its partitions only, as one of its keys would be half the size of a time
 * series. A transaction that asks a run often enough copies that filter. One that searches it in
 * vain often enough reads its keys into a filter of its own. Each is done once going without has
 * cost as much.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "format/bloom.h"
#include "lsm/fetch.h"
#include "lsm/run_filter.h"
#include "lsm/source.h"

/* Reading one block of a stored filter costs as much as copying this many. */
#define BLOCKS_PER_READ 8

/* Searching a run costs as much as adding this many keys to a filter. */
#define KEYS_PER_SEARCH 64

typedef struct RunFilter
{
	StreamName name;
	uint64 reads;
	uint64 vain_searches;
	BloomBuilder filter; /* no blocks until it is worth having */
	bool is_of_keys;
} RunFilter;

/* They last for a transaction, or until they outgrow maintenance_work_mem. */
static MemoryContext filters_context;
static HTAB *filters;
static LocalTransactionId filters_transaction;

static RunFilter *
filter_of(const Tree *tree, const Run *run)
{
	StreamName name = stream_name(tree, run->stream.id);
	RunFilter *filter;
	bool found;

	if (filters_transaction != MY_LOCAL_XID)
	{
		filters_context = AllocSetContextCreate(TopTransactionContext, "widecol run filters",
												ALLOCSET_DEFAULT_SIZES);
		filters = NULL;
		filters_transaction = MY_LOCAL_XID;
	}
	if (filters == NULL ||
		MemoryContextMemAllocated(filters_context, true) > (size_t) maintenance_work_mem * 1024)
	{
		filters = NULL;
		MemoryContextReset(filters_context);
		filters = hash_create("widecol run filters", 16,
							  &(HASHCTL) {.keysize = sizeof(StreamName),
										  .entrysize = sizeof(RunFilter),
										  .hcxt = filters_context},
							  HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	}
	filter = hash_search(filters, &name, HASH_ENTER, &found);
	if (!found)
		*filter = (RunFilter) {name};
	return filter;
}

static bool
is_affordable(uint64 bytes)
{
	return bytes <= Min((uint64) maintenance_work_mem * 1024 / 2, MaxAllocSize);
}

static void
copy_stored_filter(RunFilter *filter, const Tree *tree, const Run *run)
{
	PieceRef place = {run->bloom_offset, (uint64) run->bloom_blocks * BLOOM_BLOCK_BYTES};
	char *blocks = MemoryContextAlloc(filters_context, place.size);

	filter->reads = 0;
	if (!fetch_bytes(tree, &run->stream, place, blocks))
		return;
	for (uint64 at = 0; at < place.size; at += BLOOM_BLOCK_BYTES)
		fetch_check_piece(tree, &run->stream, (PieceRef) {place.offset + at, BLOOM_BLOCK_BYTES},
						  blocks + at);
	filter->filter = (BloomBuilder) {.nblocks = run->bloom_blocks, .blocks = (uint8 *) blocks};
}

static void
build_key_filter(RunFilter *filter, Source *source, const Run *run)
{
	MemoryContext caller = MemoryContextSwitchTo(filters_context);
	BloomBuilder keys;
	SourceResult result;

	bloom_begin(&keys, run->nentries);
	MemoryContextSwitchTo(caller);

	filter->vain_searches = 0;
	source->query->slice = WHOLE_RING;
	for (result = source->methods->seek(source); result == SOURCE_READY;
		 result = source->methods->next(source))
		for (int row = 0; row < source->block->nentries; row++)
			bloom_add(&keys, position_key_hash(block_position(source->block, row)));
	if (result == SOURCE_STALE)
		return;

	if (filter->filter.blocks != NULL)
		pfree(filter->filter.blocks);
	bloom_finish(&keys);
	filter->filter = keys;
	filter->is_of_keys = true;
}

static uint64
hash_for(const RunFilter *filter, const Position *position)
{
	return filter->is_of_keys ? position_key_hash(position) : position_partition_hash(position);
}

/* Returns how many pass, and lists them in "passed". */
static int
apply_filter(RunFilter *filter, const Tree *tree, const Run *run, const Entry *entries,
			 const int *sought, int nsought, int *passed)
{
	int count = 0;
	uint64 hashes[MAX_BLOCK_ENTRIES];

	for (int i = 0; i < nsought; i++)
	{
		hashes[i] = hash_for(filter, entries[sought[i]].position);
		if (filter->filter.blocks != NULL)
			bloom_prefetch(&filter->filter, hashes[i]);
	}
	for (int i = 0; i < nsought; i++)
	{
		passed[count] = sought[i];
		count += filter->filter.blocks != NULL
					 ? bloom_block_contains(bloom_block_of(&filter->filter, hashes[i]), hashes[i])
					 : run_may_hold_partition(tree, run, hashes[i]);
	}
	return count;
}

/* Also true if stale. */
static bool
run_has_key(Source *source, const Position *position)
{
	KeySlice *key = &source->query->slice;
	SourceResult result;

	*key = position_slice(position, position_key_length(position));
	for (result = source->methods->seek(source); result == SOURCE_READY;
		 result = source->methods->next(source))
	{
		int row = block_count_below(source->block, 0, source->block->nentries, &key->low);

		if (row < source->block->nentries)
			return position_is_below(block_position(source->block, row), &key->high);
	}
	return result == SOURCE_STALE;
}

void
run_filter_check(const Tree *tree, const Run *run, const Entry *entries, const int *sought,
				 int nsought, bool *suspect)
{
	RunFilter *filter = filter_of(tree, run);
	int *passed = palloc(nsought * sizeof(int));
	SourceQuery query = {.tree = *tree};
	Source *source;
	int npassed;

	filter->reads += nsought;
	if (filter->filter.blocks == NULL && filter->reads * BLOCKS_PER_READ > run->bloom_blocks &&
		is_affordable((uint64) run->bloom_blocks * BLOOM_BLOCK_BYTES))
		copy_stored_filter(filter, tree, run);
	npassed = apply_filter(filter, tree, run, entries, sought, nsought, passed);
	if (npassed == 0)
		return;

	source = run_source_create(&query, run);
	for (int i = 0; i < npassed; i++)
	{
		suspect[passed[i]] = run_has_key(source, entries[passed[i]].position);
		filter->vain_searches += !suspect[passed[i]];
	}
	if (!filter->is_of_keys && run->npartitions * 2 < run->nentries &&
		filter->vain_searches * KEYS_PER_SEARCH > run->nentries &&
		is_affordable(run->nentries * MOST_BLOOM_BYTES_EACH))
		build_key_filter(filter, source, run);
	source_destroy(source);
}
