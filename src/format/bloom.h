/*
 * bloom.h
 *	  A blocked Bloom filter of the partitions in a run.
 *
 * Each block is a piece of its own, so a lookup reads and checks one cache line.
 */
#ifndef WIDECOL_BLOOM_H
#define WIDECOL_BLOOM_H

#include "format/piece.h"

#define BLOOM_BLOCK_BYTES 64
#define BLOOM_QUEUE 8
#define MOST_BLOOM_BYTES_EACH 3

typedef struct BloomBuilder
{
	uint32 nblocks; /* a power of two */
	uint64 npartitions;
	uint8 *blocks;
	uint64 queue[BLOOM_QUEUE]; /* the last hashes added, whose blocks are being fetched */
} BloomBuilder;

extern void bloom_begin(BloomBuilder *builder, uint64 max_partitions);
extern void bloom_add(BloomBuilder *builder, uint64 hash);

/* Call before any lookup. Shrinks the filter to suit what was added, and seals its blocks. */
extern void bloom_finish(BloomBuilder *builder);

static inline uint32
bloom_block_number(uint64 hash, uint32 nblocks)
{
	return (uint32) hash & (nblocks - 1);
}

static inline const char *
bloom_block_of(const BloomBuilder *filter, uint64 hash)
{
	return (const char *) filter->blocks +
		   (size_t) bloom_block_number(hash, filter->nblocks) * BLOOM_BLOCK_BYTES;
}

/* A block in private memory can straddle two cache lines. */
static inline void
bloom_prefetch(const BloomBuilder *filter, uint64 hash)
{
	__builtin_prefetch(bloom_block_of(filter, hash));
	__builtin_prefetch(bloom_block_of(filter, hash) + BLOOM_BLOCK_BYTES - 1);
}

extern bool bloom_block_contains(const char *block, uint64 hash);

#endif
