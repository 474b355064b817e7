/*
 * skiplist.c
 *	  Keeps a memtable's nodes in order.
 *
 * The upper levels serve only to search within a crowded bucket, so only its nodes get them.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "lsm/buckets.h"
#include "lsm/skiplist.h"

/* So many nodes are passed one by one sooner than the upper levels are searched. */
#define CROWD 8

static PoolRef *
links_of(const Memtable *memtable, MemtableNode *node)
{
	return node ? node->next : (PoolRef *) memtable->contents.head;
}

static inline bool
node_is_below(const MemtableNode *node, const KeyCut *cut)
{
	return position_is_below(node_position(node), cut);
}

static KeyCut
cut_before(const Position *position)
{
	return (KeyCut) {position->data, position->length, false};
}

/* Fills "path" with the last node below the cut at each level but the lowest. */
static void
search_upper_levels(const Memtable *memtable, const KeyCut *cut, MemtableNode **path)
{
	MemtableNode *node = NULL;
	const MemtableNode *not_below = NULL;

	for (int level = MAX_NODE_HEIGHT - 1; level > 0; level--)
	{
		MemtableNode *next;

		while ((next = pool_address(links_of(memtable, node)[level])) != NULL &&
			   next != not_below && node_is_below(next, cut))
			node = next;
		not_below = next;
		path[level] = node;
	}
}

/* "start" is NULL or below the cut. */
static MemtableNode *
search(const Memtable *memtable, const KeyCut *cut, MemtableNode *start)
{
	MemtableNode *path[MAX_NODE_HEIGHT];
	MemtableNode *next;

	search_upper_levels(memtable, cut, path);
	if (start == NULL ||
		(path[1] != NULL && position_compare(node_position(path[1]), node_position(start)) > 0))
		start = path[1];
	while ((next = skiplist_next(memtable, start)) != NULL && node_is_below(next, cut))
		start = next;
	return start;
}

/* A statement tends to go through a partition in order. NULL if the cut is not right after. */
static MemtableNode *
try_newest(const Memtable *memtable, const KeyCut *cut)
{
	MemtableNode *newest = pool_address(memtable->contents.newest);
	const MemtableNode *next;

	if (newest == NULL || !node_is_below(newest, cut))
		return NULL;
	next = skiplist_next(memtable, newest);
	return next == NULL || !node_is_below(next, cut) ? newest : NULL;
}

static MemtableNode *
search_bucket(const Memtable *memtable, const Bucket *bucket, const KeyCut *cut)
{
	MemtableNode *first = pool_address(bucket->first);
	MemtableNode *node = pool_address(bucket->last);
	MemtableNode *found;

	__builtin_prefetch(first);
	if (node_is_below(node, cut))
		return node;
	if (!node_is_below(first, cut))
		return skiplist_previous(first);
	found = try_newest(memtable, cut);
	if (found != NULL)
		return found;

	for (int step = 0; step < CROWD / 2; step++)
	{
		node = skiplist_previous(node);
		if (node_is_below(node, cut))
			return node;
	}
	return search(memtable, cut, first);
}

MemtableNode *
skiplist_last_below(const Memtable *memtable, const KeyCut *cut)
{
	const Buckets *buckets = &memtable->contents.buckets;
	uint32 number;

	if (buckets->count == 0)
		return search(memtable, cut, NULL);
	number = bucket_number(buckets, cut);
	if (bucket_at(buckets, number)->first == 0)
		return buckets_last_before(buckets, number);
	return search_bucket(memtable, bucket_at(buckets, number), cut);
}

bool
skiplist_may_hold(const Memtable *memtable, const KeySlice *slice)
{
	const Buckets *buckets = &memtable->contents.buckets;

	return slice->partition_length == 0 || buckets->count == 0 ||
		   bucket_at(buckets, bucket_number(buckets, &slice->low))->first != 0;
}

void
skiplist_prefetch(const Memtable *memtable, const Entry *entries, int count)
{
	const Buckets *buckets = &memtable->contents.buckets;

	if (buckets->count == 0 || count == 1)
		return;
	for (int i = 0; i < count; i++)
		__builtin_prefetch(bucket_of(buckets, entries[i].position));
	for (int i = 0; i < count; i++)
	{
		const Bucket *bucket = bucket_of(buckets, entries[i].position);

		if (bucket->last != 0)
		{
			node_prefetch(pool_address(bucket->last));
			__builtin_prefetch(pool_address(bucket->first));
		}
	}
}

static bool
joins_crowd(const Memtable *memtable, const Position *position)
{
	const Bucket *bucket;
	PoolRef ref;

	if (memtable->contents.buckets.count == 0)
		return true;
	bucket = bucket_of(&memtable->contents.buckets, position);
	ref = bucket->last;
	for (int count = 1; count < CROWD && ref != bucket->first; count++)
		ref = ((const MemtableNode *) pool_address(ref))->previous;
	return ref != bucket->first;
}

/* Only nodes above the first level need a search, so those are rarer than usual. */
static int
choose_height(const Memtable *memtable, const Position *position)
{
	uint32 bits = murmurhash32(memtable->contents.nnodes + 1);
	int height = 1;

	if (bits % CROWD != 0 || !joins_crowd(memtable, position))
		return height;
	bits /= CROWD;
	for (height++; height < MAX_NODE_HEIGHT && bits % 4 == 0; height++)
		bits /= 4;
	return height;
}

static void
link_node(Memtable *memtable, MemtableNode *node)
{
	KeyCut cut = cut_before(node_position(node));
	MemtableNode *path[MAX_NODE_HEIGHT];
	MemtableNode *next;

	path[0] = skiplist_last_below(memtable, &cut);
	if (node->height > 1)
		search_upper_levels(memtable, &cut, path);
	for (int level = 0; level < node->height; level++)
	{
		PoolRef *link = &links_of(memtable, path[level])[level];

		node->next[level] = *link;
		*link = pool_ref(node);
	}
	node->previous = pool_ref(path[0]);
	next = skiplist_next(memtable, node);
	if (next != NULL)
		next->previous = pool_ref(node);
}

MemtableNode *
skiplist_insert(Memtable *memtable, const Entry *entry, LogPlace place)
{
	MemtableContents *contents = &memtable->contents;
	size_t values_size = node_values_size(entry);
	MemtableNode *node;
	int height;

	if (!buckets_provide(memtable))
		return NULL;
	height = choose_height(memtable, entry->position);
	node = pool_address(pool_allocate(memtable, node_size(entry, height, values_size)));
	if (node == NULL)
		return NULL;

	node_write(node, entry, height, values_size, place);
	link_node(memtable, node);
	if (contents->buckets.count > 0)
		buckets_add(&contents->buckets, node);
	contents->newest = pool_ref(node);
	contents->nnodes++;
	clustering_bounds_add(&contents->bounds, entry->position);
	return node;
}

void
skiplist_unlink(Memtable *memtable, MemtableNode *node)
{
	KeyCut cut = cut_before(node_position(node));
	MemtableNode *path[MAX_NODE_HEIGHT] = {skiplist_previous(node)};
	MemtableNode *next = skiplist_next(memtable, node);

	if (node->height > 1)
		search_upper_levels(memtable, &cut, path);
	for (int level = 0; level < node->height; level++)
	{
		Assert(links_of(memtable, path[level])[level] == pool_ref(node));
		links_of(memtable, path[level])[level] = node->next[level];
	}
	if (next != NULL)
		next->previous = node->previous;
	if (memtable->contents.buckets.count > 0)
		buckets_remove(&memtable->contents.buckets, node);
	if (memtable->contents.newest == pool_ref(node))
		memtable->contents.newest = 0;
}
