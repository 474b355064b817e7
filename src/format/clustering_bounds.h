/*
 * clustering_bounds.h
 *	  The least and greatest clustering key in a run or memtable, whatever the partition.
 *
 * Time series append rows whose clustering key is beyond all older ones, so these bounds answer
 * most uniqueness checks, and spare reads of recent rows the older runs.
 */
#ifndef WIDECOL_CLUSTERING_BOUNDS_H
#define WIDECOL_CLUSTERING_BOUNDS_H

#include "port/pg_bswap.h"

#include "format/entry.h"

/* The 16 bytes of a position that follow its partition key, as two numbers. */
typedef struct ClusteringPrefix
{
	uint64 high;
	uint64 low;
} ClusteringPrefix;

typedef struct ClusteringBounds
{
	ClusteringPrefix min;
	ClusteringPrefix max;
} ClusteringBounds;

#define EMPTY_CLUSTERING_BOUNDS ((ClusteringBounds) {.min = {PG_UINT64_MAX, PG_UINT64_MAX}})

/* The bytes of a word that are there, and then padding. A token precedes, so all loads are safe. */
static inline uint64
padded_word(const char *bytes, int length, uint64 padding)
{
	int missing_bits = 8 * ((int) sizeof(uint64) - length);

	if (missing_bits <= 0)
		return pg_ntoh64(load_word(bytes));
	if (length <= 0)
		return padding;
	return pg_ntoh64(load_word(bytes + length - sizeof(uint64))) << missing_bits |
		   padding >> (64 - missing_bits);
}

static inline ClusteringPrefix
clustering_prefix(const char *bytes, int length, uint64 padding)
{
	return (ClusteringPrefix) {
		padded_word(bytes, length, padding),
		padded_word(bytes + sizeof(uint64), length - (int) sizeof(uint64), padding)};
}

static inline bool
clustering_prefix_precedes(ClusteringPrefix a, ClusteringPrefix b)
{
	return a.high != b.high ? a.high < b.high : a.low < b.low;
}

/* The slice must lie within one partition. */
static inline ClusteringBounds
clustering_bounds_of_slice(const KeySlice *slice)
{
	int skip = slice->partition_length;

	return (ClusteringBounds) {
		clustering_prefix(slice->low.prefix + skip, slice->low.length - skip, 0),
		clustering_prefix(slice->high.prefix + skip, slice->high.length - skip, PG_UINT64_MAX)};
}

static inline void
clustering_prefix_append(StringInfo out, ClusteringPrefix prefix)
{
	uint64 words[2] = {pg_hton64(prefix.high), pg_hton64(prefix.low)};

	appendBinaryStringInfo(out, (const char *) words, sizeof(words));
}

static inline void
clustering_bounds_widen(ClusteringBounds *bounds, const ClusteringBounds *other)
{
	if (clustering_prefix_precedes(other->min, bounds->min))
		bounds->min = other->min;
	if (clustering_prefix_precedes(bounds->max, other->max))
		bounds->max = other->max;
}

static inline void
clustering_bounds_add(ClusteringBounds *bounds, const Position *position)
{
	int skip = position->partition_length;
	ClusteringPrefix prefix = clustering_prefix(position->data + skip, position->length - skip, 0);

	clustering_bounds_widen(bounds, &(ClusteringBounds) {prefix, prefix});
}

static inline bool
clustering_bounds_overlap(const ClusteringBounds *a, const ClusteringBounds *b)
{
	return !clustering_prefix_precedes(a->max, b->min) &&
		   !clustering_prefix_precedes(b->max, a->min);
}

#endif
