/*
 * buckets.c
 *	  Cuts a memtable's tokens into equal stretches, and knows the first and last node of each.
 */
#include "postgres.h"

#include "lsm/buckets.h"

#define BUCKETS_PER_CHUNK ((uint32) (POOL_CHUNK_BYTES / sizeof(Bucket)))
#define MOST_BUCKETS (BUCKETS_PER_CHUNK * 1024)
#define GROWTH 4

/* A smaller memtable stays in the processor's cache, and in one chunk. */
#define LEAST_NODES 256

#define PREFETCH_CHAINS 16
#define PREFETCH_NODES 768

MemtableNode *
buckets_last_before(const Buckets *buckets, uint32 number)
{
	while (number > 0)
	{
		uint32 start = (number - 1) / BUCKETS_PER_CHUNK * BUCKETS_PER_CHUNK;
		const Bucket *chunk = bucket_at(buckets, start);

		for (; number > start; number--)
			if (chunk[number - 1 - start].last != 0)
				return pool_address(chunk[number - 1 - start].last);
	}
	return NULL;
}

/* Each node's address is in the one before, so several buckets are walked side by side. */
uint32
buckets_prefetch(const Buckets *buckets, uint32 number)
{
	Bucket chains[PREFETCH_CHAINS];
	int nchains = 0;

	for (int nodes = 0; nodes < 2 * PREFETCH_NODES; nodes += nchains)
	{
		for (; nchains < PREFETCH_CHAINS && nodes < PREFETCH_NODES && number < buckets->count;
			 number++)
		{
			chains[nchains] = *bucket_at(buckets, number);
			if (chains[nchains].first != 0)
				node_prefetch(pool_address(chains[nchains++].first));
		}
		if (nchains == 0)
			break;

		for (int i = nchains - 1; i >= 0; i--)
		{
			if (chains[i].first == chains[i].last)
			{
				chains[i] = chains[--nchains];
				nodes++;
				continue;
			}
			chains[i].first = ((const MemtableNode *) pool_address(chains[i].first))->next[0];
			node_prefetch(pool_address(chains[i].first));
		}
	}
	return number;
}

void
buckets_add(Buckets *buckets, const MemtableNode *node)
{
	Bucket *bucket = bucket_of(buckets, node_position(node));

	buckets->occupied += bucket->first == 0;
	if (bucket->first == 0 || bucket->first == node->next[0])
		bucket->first = pool_ref(node);
	if (bucket->last == 0 || bucket->last == node->previous)
		bucket->last = pool_ref(node);
}

void
buckets_remove(Buckets *buckets, const MemtableNode *node)
{
	Bucket *bucket = bucket_of(buckets, node_position(node));

	if (bucket->first == bucket->last)
	{
		*bucket = (Bucket) {0};
		buckets->occupied--;
	}
	else if (bucket->first == pool_ref(node))
		bucket->first = node->next[0];
	else if (bucket->last == pool_ref(node))
		bucket->last = node->previous;
}

/* Partitions should seldom share a bucket, but the buckets must stay small beside the nodes. */
static bool
are_outgrown(const MemtableContents *contents)
{
	const Buckets *buckets = &contents->buckets;

	if (buckets->count == 0)
		return contents->nnodes >= LEAST_NODES;
	return buckets->occupied > buckets->count / 8 && contents->nnodes > buckets->count &&
		   buckets->count < MOST_BUCKETS;
}

bool
buckets_provide(Memtable *memtable)
{
	MemtableContents *contents = &memtable->contents;
	Buckets grown = contents->buckets;
	uint64 span = (uint64) grown.last_token - (uint64) grown.first_token;

	if (likely(!are_outgrown(contents)))
		return true;
	grown.count = Max(grown.count * GROWTH, BUCKETS_PER_CHUNK);
	grown.shift = Max(bit_length(span) - bit_length(grown.count - 1), 0);
	grown.occupied = 0;
	grown.array = pool_allocate_array(memtable, grown.count / BUCKETS_PER_CHUNK);
	if (grown.array == 0)
		return false;

	for (const MemtableNode *node = pool_address(contents->head[0]); node != NULL;
		 node = pool_address(node->next[0]))
		buckets_add(&grown, node);
	contents->buckets = grown;
	return true;
}
