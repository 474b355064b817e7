/*
 * source.h
 *	  A memtable or a run, read block by block in either direction.
 */
#ifndef WIDECOL_SOURCE_H
#define WIDECOL_SOURCE_H

#include "format/block.h"
#include "lsm/counters.h"
#include "lsm/manifest.h"

/* What the sources of one merge are asked for. */
typedef struct SourceQuery
{
	Tree tree;
	KeySlice slice;
	bool backward;
	const ZoneFilter *filters;
	int nfilters;
	ScanCounters counters;
} SourceQuery;

typedef enum SourceResult
{
	SOURCE_READY,
	SOURCE_END,
	SOURCE_STALE
} SourceResult;

typedef struct Source Source;

/* Blocks have their keys decoded. They may hold entries outside the slice. */
typedef struct SourceMethods
{
	/* Gets a block before which, in the query's direction, the slice has no entry. */
	SourceResult (*seek)(Source *source);
	SourceResult (*next)(Source *source);

	/* Decodes at least these columns and rows of the block. False if stale. */
	bool (*load)(Source *source, const ColumnSet *columns, Excerpt rows);
} SourceMethods;

struct Source
{
	const SourceMethods *methods;
	SourceQuery *query;
	Stream stream;
	MemoryContext block_context;
	EntryBlock *block;
	bool is_exhausted; /* it is known to have nothing of the slice after this block */

	/* The merge's. */
	int age; /* greater if older */
	int row;
	const ColumnSet *loaded;
};

extern Source *memtable_source_create(SourceQuery *query, const LogSegment *segment);

/* For reading all of a sealed segment, once and forward, under LOCK_FLUSH. */
extern Source *flush_source_create(SourceQuery *query, const LogSegment *segment);

extern Source *run_source_create(SourceQuery *query, const Run *run);

/* What a run's Bloom filter says of a partition's hash. */
extern bool run_may_hold_partition(const Tree *tree, const Run *run, uint64 hash);

/* A source lives under CurrentMemoryContext. This frees it sooner, for the next to use. */
extern void source_destroy(Source *source);

/* For the two kinds of source, which set what follows the Source themselves. */
extern Source *source_create(size_t size, const SourceMethods *methods, SourceQuery *query,
							 const Stream *stream);
extern void source_drop_block(Source *source);

#endif
