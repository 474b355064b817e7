/*
 * bloom.c
 *	  A blocked Bloom filter of the partitions in a run.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "format/bloom.h"
#include "format/chunk.h"

#define FILTER_BYTES (BLOOM_BLOCK_BYTES - PIECE_TRAILER_BYTES)
#define FILTER_BITS ((uint64) FILTER_BYTES * 8)
#define BITS_PER_PARTITION 10
#define PROBES 6

/* 64 MB. A run with more partitions than this suits gets more false positives. */
#define MAX_BLOCKS (1 << 20)

static uint32
blocks_for(uint64 npartitions)
{
	return pg_nextpower2_32(Min(npartitions * BITS_PER_PARTITION / FILTER_BITS + 1, MAX_BLOCKS));
}

/* Steps a multiplicative generator, and scales its high half to a bit of the block. */
static int
next_bit(uint64 *state)
{
	*state *= HASH_MULTIPLIER;
	return (int) (((*state >> 32) * FILTER_BITS) >> 32);
}

void
bloom_begin(BloomBuilder *builder, uint64 max_partitions)
{
	builder->nblocks = blocks_for(max_partitions);
	builder->npartitions = 0;
	builder->blocks = palloc0((size_t) builder->nblocks * BLOOM_BLOCK_BYTES);
}

static void
set_bits(BloomBuilder *builder, uint64 hash)
{
	uint8 *block = (uint8 *) bloom_block_of(builder, hash);

	for (int i = 0; i < PROBES; i++)
	{
		int bit = next_bit(&hash);

		block[bit / 8] |= 1 << (bit % 8);
	}
}

void
bloom_add(BloomBuilder *builder, uint64 hash)
{
	uint64 *queued = &builder->queue[builder->npartitions % BLOOM_QUEUE];

	bloom_prefetch(builder, hash);
	if (builder->npartitions++ >= BLOOM_QUEUE)
		set_bits(builder, *queued);
	*queued = hash;
}

void
bloom_finish(BloomBuilder *builder)
{
	for (uint64 i = 0; i < Min(builder->npartitions, BLOOM_QUEUE); i++)
		set_bits(builder, builder->queue[i]);
	while (builder->nblocks > blocks_for(builder->npartitions))
	{
		size_t half;

		builder->nblocks /= 2;
		half = (size_t) builder->nblocks * BLOOM_BLOCK_BYTES;
		for (size_t i = 0; i < half; i++)
			builder->blocks[i] |= builder->blocks[half + i];
	}

	for (size_t i = 0; i < builder->nblocks; i++)
	{
		uint8 *block = builder->blocks + i * BLOOM_BLOCK_BYTES;
		pg_crc32c crc = checksum_bytes(block, FILTER_BYTES);

		memcpy(block + FILTER_BYTES, &crc, sizeof(crc));
	}
}

bool
bloom_block_contains(const char *block, uint64 hash)
{
	int all_set = 1;

	/* Stopping at the first clear bit would be an unpredictable branch. */
	for (int i = 0; i < PROBES; i++)
	{
		uint32 bit = next_bit(&hash);

		all_set &= (uint8) block[bit / 8] >> (bit % 8);
	}
	return all_set;
}
