/*
 * buckets.h
 *	  Cuts a memtable's tokens into equal stretches, and knows the first and last node of each.
 *
 * Tokens are evenly spread, and most writes go to one end of a partition. So this finds most
 * places with one or two cache misses, where a descent of the skip list takes dozens.
 */
#ifndef WIDECOL_BUCKETS_H
#define WIDECOL_BUCKETS_H

#include "lsm/node.h"

typedef struct Bucket
{
	PoolRef first; /* both are 0 if it is empty */
	PoolRef last;
} Bucket;

/* The nodes of earlier buckets are below the cut, and those of later ones are not. */
static inline uint32
bucket_number(const Buckets *buckets, const KeyCut *cut)
{
	uint64 bytes = cut->after ? PG_UINT64_MAX : 0;
	int64 token;

	if (likely(cut->length >= TOKEN_BYTES))
		bytes = load_word(cut->prefix);
	else
		memcpy(&bytes, cut->prefix, cut->length);
	token = key_read_token((const char *) &bytes);
	token = Max(Min(token, buckets->last_token), buckets->first_token);
	return (uint32) (((uint64) token - (uint64) buckets->first_token) >> buckets->shift);
}

static inline Bucket *
bucket_at(const Buckets *buckets, uint32 number)
{
	return pool_element(buckets->array, number, sizeof(Bucket));
}

static inline Bucket *
bucket_of(const Buckets *buckets, const Position *position)
{
	return bucket_at(buckets, bucket_number(buckets, &(KeyCut) {position->data, TOKEN_BYTES}));
}

/* The last node of any bucket before this one, or NULL. */
extern MemtableNode *buckets_last_before(const Buckets *buckets, uint32 number);

/*
 * For a forward scan: brings some hundreds of nodes into the cache, from this bucket on, and
 * returns the next bucket's number.
 */
extern uint32 buckets_prefetch(const Buckets *buckets, uint32 number);

/* Creates or enlarges them if that is due. False if the pool has no memory now. */
extern bool buckets_provide(Memtable *memtable);

/* Call once a node has been linked into the list, or out of it. */
extern void buckets_add(Buckets *buckets, const MemtableNode *node);
extern void buckets_remove(Buckets *buckets, const MemtableNode *node);

#endif
