/*
 * sorted_log.c
 *	  Sorts a whole log segment in private memory.
 *
 * Tokens are evenly spread, so one stable pass into buckets by token does nearly all the work. A
 * bucket then mostly holds one partition, whose rows tend to have come in order.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "lsm/batch.h"
#include "lsm/fetch.h"
#include "lsm/sorted_log.h"

#define ARENA_BYTES ((size_t) 256 * 1024)
#define MAX_BUCKET_BITS 16

typedef struct SortItem
{
	uint64 token; /* as stored, which orders as an unsigned number */
	MemtableNode *node;
} SortItem;

typedef struct Reading
{
	MemoryContext context;
	char *free;
	size_t free_bytes;
	SortItem *items;
	uint32 count;
} Reading;

static inline int
compare_items(const SortItem *a, const SortItem *b)
{
	if (a->token != b->token)
		return a->token < b->token ? -1 : 1;
	return position_compare(node_position(a->node), node_position(b->node));
}

#define ST_SORT sort_items
#define ST_ELEMENT_TYPE SortItem
#define ST_COMPARE compare_items
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static void
add_entry(Reading *reading, const Entry *entry, LogPlace place)
{
	size_t values_size = node_values_size(entry);
	size_t size = MAXALIGN(node_size(entry, 0, values_size));
	MemtableNode *node;

	if (size > reading->free_bytes)
	{
		reading->free = MemoryContextAlloc(reading->context, ARENA_BYTES);
		reading->free_bytes = ARENA_BYTES;
	}
	node = (MemtableNode *) reading->free;
	reading->free += size;
	reading->free_bytes -= size;
	node_write(node, entry, 0, values_size, place);
	reading->items[reading->count++] =
		(SortItem){pg_ntoh64(load_word(entry->position->data)), node};
}

static void
read_segment(Reading *reading, const Tree *tree, const LogSegment *segment)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "widecol replay", ARENA_BYTES,
							  ALLOCSET_DEFAULT_INITSIZE, ALLOCSET_DEFAULT_MAXSIZE);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (uint64 end = 0; end < segment->stream.length; MemoryContextReset(scratch))
	{
		uint64 offset = end;
		EntryBlock *block = batch_read(tree, &segment->stream, &end);
		const Entry *entries;

		if (block == NULL)
			elog(ERROR, "a widecol log segment was freed while it was being flushed");
		if (reading->count + block->nentries > segment->nentries)
			break;
		entries = batch_entries(block);
		for (int row = 0; row < block->nentries; row++)
			add_entry(reading, &entries[row], (LogPlace){offset, row});
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

static void
sort_by_buckets(const SortItem *items, uint32 count, SortItem *sorted)
{
	int bucket_bits = Min(bit_length(count), MAX_BUCKET_BITS);
	uint32 *ends = palloc0(((1 << bucket_bits) + 1) * sizeof(uint32));
	uint64 least = PG_UINT64_MAX;
	uint64 greatest = 0;
	int shift;

	for (uint32 i = 0; i < count; i++)
	{
		least = Min(least, items[i].token);
		greatest = Max(greatest, items[i].token);
	}
	shift = Max(bit_length(greatest - least) - bucket_bits, 0);

	for (uint32 i = 0; i < count; i++)
		ends[((items[i].token - least) >> shift) + 1]++;
	for (int bucket = 0; bucket < 1 << bucket_bits; bucket++)
		ends[bucket + 1] += ends[bucket];
	for (uint32 i = 0; i < count; i++)
		sorted[ends[(items[i].token - least) >> shift]++] = items[i];

	for (uint32 bucket = 0, first = 0; first < count; first = ends[bucket++])
		if (ends[bucket] - first > 1)
			sort_items(sorted + first, ends[bucket] - first);
	pfree(ends);
}

bool
sorted_log_fits(const LogSegment *segment)
{
	return segment->memtable_bytes + 2 * sizeof(SortItem) * segment->nentries <=
		   (uint64) maintenance_work_mem * 1024 / MAX_SEGMENTS;
}

MemtableNode **
sorted_log_read(const Tree *tree, const LogSegment *segment)
{
	size_t count = segment->nentries;
	Reading reading = {.context = CurrentMemoryContext,
					   .items = palloc_extended(2 * count * sizeof(SortItem), MCXT_ALLOC_HUGE)};
	SortItem *sorted = reading.items + count;
	MemtableNode **nodes = (MemtableNode **) reading.items;

	read_segment(&reading, tree, segment);
	if (reading.count != count)
		report_damage_at(tree, &segment->stream, 0,
						 "A log segment has another number of entries than its manifest says.");
	sort_by_buckets(reading.items, count, sorted);
	for (size_t i = 0; i < count; i++)
		nodes[i] = sorted[i].node;
	return nodes;
}
