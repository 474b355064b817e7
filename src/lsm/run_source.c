/*
 * run_source.c
 *	  Reads a run.
 */
#include "postgres.h"

#include "format/bloom.h"
#include "lsm/fetch.h"
#include "lsm/run_index.h"

typedef struct RunSource
{
	Source base;
	Run run;
	IndexCursor index;
	uint64 block_offset;
} RunSource;

bool
run_may_hold(const Tree *tree, const Run *run, const KeySlice *slice)
{
	ClusteringBounds wanted;
	char filter[BLOOM_BLOCK_BYTES];
	uint64 hash;
	uint64 number;

	if (slice->partition_length == 0)
		return true;
	wanted = clustering_bounds_of_slice(slice);
	if (!clustering_bounds_overlap(&run->bounds, &wanted))
		return false;

	/* If this is stale, so is the next read, which the caller is ready for. */
	hash = bloom_hash(slice->low.prefix);
	number = bloom_block_number(hash, run->bloom_blocks);
	return !fetch_piece_into(
			   tree, &run->stream,
			   (PieceRef){run->bloom_offset + number * sizeof(filter), sizeof(filter)}, filter) ||
		   bloom_block_contains(filter, hash);
}

static void
report_undecodable(const RunSource *source)
{
	report_damage_at(&source->base.query->tree, &source->base.stream, source->block_offset,
					 "A row group cannot be decoded.");
}

/* SOURCE_END means that the filters rule this block out. */
static SourceResult
read_block(RunSource *source, PieceRef place)
{
	Source *base = &source->base;
	SourceQuery *query = base->query;
	MemoryContext caller;
	const char *head;
	EntryBlock *block;

	/* Lookups of nearby keys come back to the same block. */
	if (base->block != NULL && source->block_offset == place.offset)
		return SOURCE_READY;

	source_drop_block(base);
	source->block_offset = place.offset;
	head = fetch_piece(&query->tree, &base->stream, place, base->block_context);
	if (head == NULL)
		return SOURCE_STALE;
	caller = MemoryContextSwitchTo(base->block_context);
	block = block_open(head, place.size);
	MemoryContextSwitchTo(caller);
	if (block == NULL)
		report_undecodable(source);

	if (block_can_be_skipped(block, query->filters, query->nfilters))
	{
		query->counters.blocks_skipped++;
		return SOURCE_END;
	}
	if (!block_decode_keys(block, query->tree.layout))
		report_undecodable(source);
	query->counters.blocks_read++;
	base->block = block;
	return SOURCE_READY;
}

/* Goes on from where the index stands to the first block that is worth reading. */
static SourceResult
settle(RunSource *source, SourceResult result)
{
	const SourceQuery *query = source->base.query;

	while (result == SOURCE_READY)
	{
		IndexItem item = index_cursor_item(&source->index, &source->run);
		bool is_last =
			query->backward && key_is_below_cut(item.first, item.first_length, &query->slice.low);

		if (!key_is_below_cut(item.first, item.first_length, &query->slice.high))
			return SOURCE_END;
		result = read_block(source, item.child);
		if (result != SOURCE_END || is_last)
			break;
		result = index_cursor_step(&source->index, &source->base, &source->run);
	}
	return result;
}

static SourceResult
run_source_seek(Source *base)
{
	RunSource *source = (RunSource *) base;
	const SourceQuery *query = base->query;

	return settle(source,
				  index_cursor_seek(&source->index, base, &source->run,
									query->backward ? &query->slice.high : &query->slice.low));
}

static SourceResult
run_source_next(Source *base)
{
	RunSource *source = (RunSource *) base;

	return settle(source, index_cursor_step(&source->index, base, &source->run));
}

static bool
run_source_load(Source *base, const ColumnSet *columns)
{
	RunSource *source = (RunSource *) base;
	EntryBlock *block = base->block;

	for (int i = 0; i < columns->count && columns->attnums[i] <= block->natts; i++)
	{
		int column = COLUMN_OF_ATTNUM(columns->attnums[i]);
		PieceRef place = block->chunks[column].place;
		const char *piece;

		if (block->vectors[column].values != NULL)
			continue;
		place.offset += source->block_offset;
		piece = fetch_piece(&base->query->tree, &base->stream, place, base->block_context);
		if (piece == NULL)
			return false;
		if (!block_decode_column(block, column, piece))
			report_undecodable(source);
		base->query->counters.columns_decoded++;
	}
	return true;
}

Source *
run_source_create(SourceQuery *query, const Run *run)
{
	static const SourceMethods methods = {run_source_seek, run_source_next, run_source_load};
	Source *source = source_create(sizeof(RunSource), &methods, query, &run->stream);

	((RunSource *) source)->run = *run;
	return source;
}
