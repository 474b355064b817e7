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

#define EMPTY_CLUSTERING_BOUNDS ((ClusteringBounds){.min = {PG_UINT64_MAX, PG_UINT64_MAX}})

static inline ClusteringPrefix
clustering_prefix(const char *bytes, int length, int padding)
{
	uint64 words[2];

	memset(words, padding, sizeof(words));
	memcpy(words, bytes, Min(length, (int) sizeof(words)));
	return (ClusteringPrefix){pg_ntoh64(words[0]), pg_ntoh64(words[1])};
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

	return (ClusteringBounds){
		clustering_prefix(slice->low.prefix + skip, slice->low.length - skip, 0),
		clustering_prefix(slice->high.prefix + skip, slice->high.length - skip, 0xFF)};
}

static inline void
clustering_prefix_append(StringInfo out, ClusteringPrefix prefix)
{
	uint64 words[2] = {pg_hton64(prefix.high), pg_hton64(prefix.low)};

	appendBinaryStringInfo(out, (const char *) words, sizeof(words));
}

static inline void
clustering_bounds_add(ClusteringBounds *bounds, const Position *position)
{
	int skip = position->partition_length;
	ClusteringPrefix prefix = clustering_prefix(position->data + skip, position->length - skip, 0);

	if (clustering_prefix_precedes(prefix, bounds->min))
		bounds->min = prefix;
	if (clustering_prefix_precedes(bounds->max, prefix))
		bounds->max = prefix;
}

static inline bool
clustering_bounds_overlap(const ClusteringBounds *a, const ClusteringBounds *b)
{
	return !clustering_prefix_precedes(a->max, b->min) &&
		   !clustering_prefix_precedes(b->max, a->min);
}

#endif
