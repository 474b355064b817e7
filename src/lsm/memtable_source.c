/*
 * memtable_source.c
 *	  Reads a memtable by copying a few nodes at a time, so that nothing stays locked or pinned.
 */
#include "postgres.h"

#include "lsm/batch.h"
#include "lsm/buckets.h"
#include "lsm/memtable.h"
#include "lsm/skiplist.h"
#include "lsm/sorted_log.h"
#include "lsm/source.h"

/* Most reads want a few rows, so blocks start small and grow. */
#define FIRST_BLOCK_ENTRIES 12
#define LARGEST_BLOCK_ENTRIES 384

#define PREFETCH_DISTANCE 12

typedef struct MemtableSource
{
	Source base;
	int block_entries;
	bool values_loaded;
	uint32 prefetched;    /* the buckets before this one have been */
	MemtableNode **nodes; /* the block's, in its order */

	/* For a flush that sorts the log itself: the nodes not yet read. */
	MemtableNode **sorted;
	uint32 nsorted;
	const Position *last_sorted;
} MemtableSource;

static Vector
vector_create(int nentries)
{
	Vector vector = {palloc0(nentries * (sizeof(Datum) + sizeof(bool))), NULL};

	vector.nulls = memset(vector.values + nentries, true, nentries);
	return vector;
}

static EntryBlock *
block_of_nodes(MemtableNode **nodes, int count, bool first_continues)
{
	Datum *hidden = palloc(sizeof(Datum) * HIDDEN_COLUMNS * count);
	int natts = 0;
	EntryBlock *block;
	Vector *vectors;

	for (int row = 0; row < count; row++)
		natts = Max(natts, nodes[row]->natts);
	block = block_create(count, natts);
	block->positions = palloc(count * sizeof(Position *));
	vectors = block->vectors;
	for (size_t column = 0; column < HIDDEN_COLUMNS; column++)
		vectors[column].values = hidden + column * count;

	for (int row = 0; row < count; row++)
	{
		const MemtableNode *node = nodes[row];
		Position *position = block->positions[row] = node_position(node);

		vectors[HIDDEN_KIND].values[row] = node->kind;
		vectors[HIDDEN_XID].values[row] = node->xid;
		vectors[HIDDEN_CID].values[row] = node->cid;
		vectors[HIDDEN_LACKING].values[row] = natts - node->natts;
		vectors[HIDDEN_TIEBREAKER].values[row] = position_tiebreaker(position);
		vectors[HIDDEN_GENERATION].values[row] = position_generation(position);
		vectors[HIDDEN_CONTINUES].values[row] =
			row == 0 ? first_continues : positions_share_chain(block->positions[row - 1], position);
		vectors[HIDDEN_TOKEN].values[row] = (Datum) key_read_token(position->data);
		vectors[HIDDEN_SUCCESSOR].values[row] = PointerGetDatum(node_successor(node));
	}
	return block;
}

static void
prefetch_from(MemtableSource *source, const Buckets *buckets, const MemtableNode *node)
{
	uint32 number = bucket_number(buckets, &(KeyCut) {node_position(node)->data, TOKEN_BYTES});

	if (number >= source->prefetched)
		source->prefetched = buckets_prefetch(buckets, number);
}

/* Copies nodes from "start" on, in the query's direction, and makes them the source's block. */
static void
copy_nodes(MemtableSource *source, const Memtable *memtable, const KeyCut *start)
{
	const SourceQuery *query = source->base.query;
	bool backward = query->backward;
	const KeyCut *end = backward ? &query->slice.low : &query->slice.high;
	MemtableNode **copies = palloc(source->block_entries * sizeof(MemtableNode *));
	MemtableNode *node = skiplist_last_below(memtable, start);
	const MemtableNode *before = node; /* the one that precedes the lowest copy */
	const Buckets *buckets = &memtable->contents.buckets;
	bool is_long = !backward && buckets->count > 0 && query->slice.partition_length == 0 &&
				   source->block_entries > FIRST_BLOCK_ENTRIES;
	bool in_log = false;
	int count = 0;

	if (!backward)
		node = skiplist_next(memtable, node);
	for (;; count++)
	{
		source->base.is_exhausted =
			node == NULL || position_is_below(node_position(node), end) == backward;
		if (source->base.is_exhausted || count == source->block_entries || in_log)
			break;
		if (is_long)
			prefetch_from(source, buckets, node);
		copies[backward ? source->block_entries - 1 - count : count] =
			memcpy(palloc(node->size), node, node->size);
		in_log = node->in_log;
		node = backward ? skiplist_previous(node) : skiplist_next(memtable, node);
	}
	if (count == 0)
		return;

	if (backward)
		before = node;
	source->nodes = backward ? copies + source->block_entries - count : copies;
	source->base.block = block_of_nodes(
		source->nodes, count,
		before && positions_share_chain(node_position(before), node_position(source->nodes[0])));
}

static SourceResult
read_from(MemtableSource *source, const KeyCut *start)
{
	SourceQuery *query = source->base.query;
	Memtable *memtable;
	MemoryContext caller;
	EntryBlock *block;

	source_drop_block(&source->base);
	source->values_loaded = false;
	memtable = memtable_open(&query->tree, &source->base.stream);
	if (memtable == NULL)
		return SOURCE_STALE;
	caller = MemoryContextSwitchTo(source->base.block_context);
	source->base.is_exhausted = true;
	if (skiplist_may_hold(memtable, &query->slice))
		copy_nodes(source, memtable, start);
	MemoryContextSwitchTo(caller);
	memtable_close(memtable);

	block = source->base.block;
	if (block == NULL)
		return SOURCE_END;
	query->counters.memtable_entries += block->nentries;
	return SOURCE_READY;
}

static SourceResult
memtable_source_seek(Source *base)
{
	MemtableSource *source = (MemtableSource *) base;
	const SourceQuery *query = base->query;

	source->block_entries = FIRST_BLOCK_ENTRIES;
	source->prefetched = 0;
	return read_from(source, query->backward ? &query->slice.high : &query->slice.low);
}

static SourceResult
memtable_source_next(Source *base)
{
	MemtableSource *source = (MemtableSource *) base;
	bool backward = base->query->backward;
	const Position *last;
	char resume[MAX_KEY_BYTES + TIEBREAKER_BYTES + GENERATION_BYTES];

	if (base->is_exhausted)
		return SOURCE_END;
	last = base->block->positions[backward ? 0 : base->block->nentries - 1];
	memcpy(resume, last->data, last->length);
	source->block_entries = Min(source->block_entries * 4, LARGEST_BLOCK_ENTRIES);
	return read_from(source, &(KeyCut) {resume, last->length, !backward});
}

static SourceResult
sorted_source_next(Source *base)
{
	MemtableSource *source = (MemtableSource *) base;
	MemtableNode **nodes = source->sorted;
	MemoryContext caller;
	int count = 0;

	source_drop_block(base);
	source->values_loaded = false;
	while (count < LARGEST_BLOCK_ENTRIES && (uint32) count < source->nsorted &&
		   (count == 0 || !nodes[count - 1]->in_log))
	{
		if ((uint32) count + PREFETCH_DISTANCE < source->nsorted)
			node_prefetch(nodes[count + PREFETCH_DISTANCE]);
		count++;
	}
	if (count == 0)
		return SOURCE_END;

	caller = MemoryContextSwitchTo(base->block_context);
	base->block = block_of_nodes(
		nodes, count,
		source->last_sorted && positions_share_chain(source->last_sorted, node_position(nodes[0])));
	MemoryContextSwitchTo(caller);
	source->nodes = nodes;
	source->sorted += count;
	source->nsorted -= count;
	source->last_sorted = node_position(nodes[count - 1]);
	return SOURCE_READY;
}

static SourceResult
sorted_source_seek(Source *base)
{
	if (((MemtableSource *) base)->last_sorted != NULL)
		elog(ERROR, "a sorted widecol log segment can be read only once");
	return sorted_source_next(base);
}

static bool
read_values_from_log(Source *base, const MemtableNode *node, Vector *vectors, int row)
{
	LogPlace place = node_log_place(node);
	const EntryBlock *batch;

	/* The memtable can be ahead of this reader's copy of the manifest. */
	if (place.batch_offset >= base->stream.length)
		return false;

	batch = batch_read(&base->query->tree, &base->stream, &place.batch_offset);
	if (batch == NULL)
		return false;
	for (int i = 0; i < node->natts; i++)
	{
		vectors[i].values[row] = batch->vectors[HIDDEN_COLUMNS + i].values[place.row];
		vectors[i].nulls[row] = batch->vectors[HIDDEN_COLUMNS + i].nulls[place.row];
	}
	return true;
}

static bool
read_values(MemtableSource *source)
{
	EntryBlock *block = source->base.block;
	Vector *vectors = block->vectors + HIDDEN_COLUMNS;

	for (int i = 0; i < block->natts; i++)
		vectors[i] = vector_create(block->nentries);
	for (int row = 0; row < block->nentries; row++)
	{
		if (!source->nodes[row]->in_log)
			node_read_values(source->nodes[row], vectors, row);
		else if (!read_values_from_log(&source->base, source->nodes[row], vectors, row))
			return false;
	}
	return true;
}

/* Nodes are stored by row, so one column costs as much as all. */
static bool
memtable_source_load(Source *base, const ColumnSet *columns, Excerpt rows)
{
	MemtableSource *source = (MemtableSource *) base;

	if (!source->values_loaded)
	{
		MemoryContext caller = MemoryContextSwitchTo(base->block_context);

		source->values_loaded = read_values(source);
		MemoryContextSwitchTo(caller);
	}
	return source->values_loaded;
}

Source *
memtable_source_create(SourceQuery *query, const LogSegment *segment)
{
	static const SourceMethods methods = {memtable_source_seek, memtable_source_next,
										  memtable_source_load};

	return source_create(sizeof(MemtableSource), &methods, query, &segment->stream);
}

Source *
flush_source_create(SourceQuery *query, const LogSegment *segment)
{
	static const SourceMethods methods = {sorted_source_seek, sorted_source_next,
										  memtable_source_load};
	MemtableSource *source = (MemtableSource *) memtable_source_create(query, segment);

	if (memtable_is_current(&query->tree, &segment->stream) || !sorted_log_fits(segment))
		return &source->base;

	source->sorted = sorted_log_read(&query->tree, segment);
	source->nsorted = segment->nentries;
	source->last_sorted = NULL;
	source->base.methods = &methods;
	return &source->base;
}
