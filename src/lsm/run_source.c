/*
 * run_source.c
 *	  Reads a run.
 */
#include "postgres.h"

#include "access/htup_details.h"

#include "format/bloom.h"
#include "lsm/fetch.h"
#include "lsm/run_index.h"

typedef struct RunSource
{
	Source base;
	Run run;
	IndexCursor index;
	uint64 block_offset;
	bool ends_backward_slice; /* all the blocks before the index's lie below the slice */
} RunSource;

bool
run_may_hold_partition(const Tree *tree, const Run *run, uint64 hash)
{
	char filter[BLOOM_BLOCK_BYTES];
	uint64 number = bloom_block_number(hash, run->bloom_blocks);

	/* If this is stale, so is the next read, which the caller is ready for. */
	return !fetch_piece_into(
			   tree, &run->stream,
			   (PieceRef) {run->bloom_offset + number * sizeof(filter), sizeof(filter)}, filter) ||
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
		IndexItem item = source->index.item;

		if (!key_is_below_cut(item.bound, item.bound_length, &query->slice.high))
			return SOURCE_END;
		source->ends_backward_slice =
			query->backward && key_is_below_cut(item.bound, item.bound_length, &query->slice.low);
		result = read_block(source, item.child);
		if (result != SOURCE_END || source->ends_backward_slice)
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

	if (source->ends_backward_slice)
		return SOURCE_END;
	return settle(source, index_cursor_step(&source->index, base, &source->run));
}

/* Reads the chunks of the columns from "first" to "last", which lie together. False if stale. */
static bool
fetch_chunks(RunSource *source, const int *first, const int *last)
{
	Source *base = &source->base;
	Chunk *chunks = base->block->chunks + COLUMN_OF_ATTNUM(0);
	uint64 start = chunks[*first].place.offset;
	uint64 end = chunks[*last].place.offset + chunks[*last].place.size;
	char *bytes =
		fetch_copy(&base->query->tree, &base->stream,
				   (PieceRef) {source->block_offset + start, end - start}, base->block_context);

	for (const int *attnum = first; bytes != NULL && attnum <= last; attnum++)
	{
		Chunk *chunk = &chunks[*attnum];
		PieceRef place = {source->block_offset + chunk->place.offset, chunk->place.size};

		fetch_check_piece(&base->query->tree, &base->stream, place,
						  bytes + chunk->place.offset - start);
		chunk->piece = bytes + chunk->place.offset - start;
	}
	return bytes != NULL;
}

/* False if stale. */
static bool
fetch_columns(RunSource *source, const int *attnums, int count)
{
	const Chunk *chunks = source->base.block->chunks + COLUMN_OF_ATTNUM(0);

	for (int first = 0, last = 0; first < count; first = ++last)
	{
		while (last + 1 < count &&
			   chunks[attnums[last + 1]].place.offset ==
				   chunks[attnums[last]].place.offset + chunks[attnums[last]].place.size)
			last++;
		if (!fetch_chunks(source, attnums + first, attnums + last))
			return false;
	}
	return true;
}

static bool
run_source_load(Source *base, const ColumnSet *columns, Excerpt rows)
{
	RunSource *source = (RunSource *) base;
	EntryBlock *block = base->block;
	int unfetched[MaxHeapAttributeNumber];
	int nunfetched = 0;
	int count = 0;

	block_require_rows(block, rows);
	for (; count < columns->count && columns->attnums[count] <= block->natts; count++)
	{
		int column = COLUMN_OF_ATTNUM(columns->attnums[count]);

		if (block->vectors[column].values == NULL && block->chunks[column].piece == NULL)
			unfetched[nunfetched++] = columns->attnums[count];
	}
	if (!fetch_columns(source, unfetched, nunfetched))
		return false;
	base->query->counters.columns_decoded += nunfetched;

	for (int i = 0; i < count; i++)
	{
		int column = COLUMN_OF_ATTNUM(columns->attnums[i]);

		if (block->vectors[column].values == NULL && !block_decode_column(block, column))
			report_undecodable(source);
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
