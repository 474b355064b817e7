/*
 * sorter.c
 *	  Sorts entries in private memory.
 *
 * Positions are sorted eight bytes at a time, from the first byte in which they differ. The sort
 * is stable, since the rows of a partition tend to have come in order, and then need no more.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "lsm/sorter.h"

#define ARENA_BYTES ((size_t) 256 * 1024)
#define MAX_BUCKET_BITS 12
#define FEW_ITEMS 24
#define PREFETCH_DISTANCE 8

typedef struct SortItem
{
	uint64 word; /* of the position, as a number */
	MemtableNode *node;
} SortItem;

void
sorter_init(Sorter *sorter, uint32 capacity)
{
	*sorter = (Sorter) {.context = CurrentMemoryContext,
						.items = palloc_extended(capacity * sizeof(SortItem), MCXT_ALLOC_HUGE),
						.capacity = capacity};
}

void
sorter_add(Sorter *sorter, const Entry *entry, LogPlace place)
{
	size_t values_size = node_values_size(entry);
	size_t size = MAXALIGN(node_size(entry, 0, values_size));
	MemtableNode *node;

	if (sorter->count == sorter->capacity)
	{
		sorter->capacity += sorter->capacity / 2 + 1;
		sorter->items = repalloc_huge(sorter->items, sorter->capacity * sizeof(SortItem));
	}
	if (size > sorter->free_bytes)
	{
		sorter->free_bytes = Min(ARENA_BYTES, size + sorter->bytes);
		sorter->free = MemoryContextAlloc(sorter->context, sorter->free_bytes);
	}
	node = (MemtableNode *) sorter->free;
	sorter->free += size;
	sorter->free_bytes -= size;
	sorter->bytes += size + SORTER_ENTRY_BYTES;
	node_write(node, entry, 0, values_size, place);
	sorter->items[sorter->count++] = (SortItem) {pg_ntoh64(load_word(entry->position->data)), node};
}

static void
sort_by_insertion(SortItem *items, uint32 count)
{
	for (uint32 i = 1; i < count; i++)
	{
		SortItem item = items[i];
		uint32 at = i;

		for (; at > 0 && items[at - 1].word > item.word; at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

/* "spare" has room for as many. Each level of calls settles at least five bits. */
static pg_noinline void
sort_by_word(SortItem *items, uint32 count, SortItem *spare)
{
	int bucket_bits = Min(bit_length(count), MAX_BUCKET_BITS);
	uint32 ends[(1 << MAX_BUCKET_BITS) + 1];
	uint64 least = PG_UINT64_MAX;
	uint64 greatest = 0;
	int shift;

	for (uint32 i = 0; i < count; i++)
	{
		least = Min(least, items[i].word);
		greatest = Max(greatest, items[i].word);
	}
	if (least == greatest)
		return;
	shift = Max(bit_length(greatest - least) - bucket_bits, 0);

	memset(ends, 0, ((1 << bucket_bits) + 1) * sizeof(uint32));
	for (uint32 i = 0; i < count; i++)
		ends[((items[i].word - least) >> shift) + 1]++;
	for (int bucket = 0; bucket < 1 << bucket_bits; bucket++)
		ends[bucket + 1] += ends[bucket];
	for (uint32 i = 0; i < count; i++)
		spare[ends[(items[i].word - least) >> shift]++] = items[i];
	memcpy(items, spare, count * sizeof(SortItem));

	for (uint32 bucket = 0, first = 0; first < count; first = ends[bucket++])
	{
		if (ends[bucket] - first > FEW_ITEMS)
			sort_by_word(items + first, ends[bucket] - first, spare);
		else
			sort_by_insertion(items + first, ends[bucket] - first);
	}
}

static bool
are_in_order(const SortItem *items, uint32 count)
{
	for (uint32 i = 1; i < count; i++)
	{
		if (i + PREFETCH_DISTANCE < count)
			node_prefetch(items[i + PREFETCH_DISTANCE].node);
		if (position_compare(node_position(items[i - 1].node), node_position(items[i].node)) > 0)
			return false;
	}
	return true;
}

/* Sets the words to the first bytes in which any positions differ, which are not all equal. */
static void
take_next_words(SortItem *items, uint32 count)
{
	const Position *first = node_position(items[0].node);
	int common = first->length;

	for (uint32 i = 1; i < count; i++)
	{
		const Position *other = node_position(items[i].node);
		int length = 0;

		common = Min(common, other->length);
		if (memcmp(first->data, other->data, common) == 0)
			continue;
		while (first->data[length] == other->data[length])
			length++;
		common = length;
	}
	for (uint32 i = 0; i < count; i++)
	{
		const Position *position = node_position(items[i].node);

		items[i].word = padded_word(position->data + common, position->length - common, 0);
	}
}

static void
sort_items(SortItem *items, uint32 count, SortItem *spare)
{
	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (count > FEW_ITEMS)
		sort_by_word(items, count, spare);
	else
		sort_by_insertion(items, count);

	for (uint32 first = 0, end = 1; first < count; first = end++)
	{
		while (end < count && items[end].word == items[first].word)
			end++;
		if (are_in_order(items + first, end - first))
			continue;
		take_next_words(items + first, end - first);
		sort_items(items + first, end - first, spare);
	}
}

MemtableNode **
sorter_finish(Sorter *sorter)
{
	SortItem *spare = MemoryContextAllocHuge(sorter->context, sorter->count * sizeof(SortItem));
	MemtableNode **nodes = (MemtableNode **) spare;

	sort_items(sorter->items, sorter->count, spare);
	for (uint32 i = 0; i < sorter->count; i++)
		nodes[i] = sorter->items[i].node;
	return nodes;
}
