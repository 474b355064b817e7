/*
 * run_writer.c
 *	  Writes a run: its blocks, with index nodes among them as they fill, then its Bloom filter.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "base/arena.h"
#include "format/block_builder.h"
#include "format/bloom.h"
#include "lsm/run_index.h"
#include "lsm/run_writer.h"
#include "lsm/space.h"

/*
 * A point read fetches a whole block, so blocks are small. One that is half full ends with its
 * partition, so that few reads need two.
 */
#define BLOCK_ENTRIES 512
#define BLOCK_VALUE_BYTES ((size_t) 8 * 1024)

/* An index is read by key alone, and all of its columns are decoded at each seek. */
#define INDEX_BLOCK_VALUE_BYTES ((size_t) 4 * 1024)

/* Partitions of this size are read many rows at a time, which repays slower decoding. */
#define SLICED_PARTITION_ROWS 4

/* No more of one run than this is encoded for speed. */
#define MOST_HASTY_BYTES ((uint64) 32 * 1024 * 1024)

#define WRITE_PAGES 24

struct RunWriter
{
	Tree tree;
	Output output;
	uint64 expected_length;
	Run run;
	StringInfoData unwritten; /* bytes that follow the stream's */

	BlockBuilder block;
	size_t block_value_bytes;
	MemoryContext block_context;
	StringInfoData block_bound;
	IndexBuilder index;
	BloomBuilder bloom;
	StringInfoData block_last; /* the position, once the block may end there */
	uint64 last_hash;
	int nfrozen;               /* of the block's entries */
	uint64 earlier_partitions; /* those that began before this block */
};

static void
write_out(RunWriter *writer, int size)
{
	Stream *stream = &writer->run.stream;
	StringInfo unwritten = &writer->unwritten;

	space_reserve(&writer->tree, writer->output, stream, stream->length + size,
				  writer->expected_length);
	stream_append(writer->tree.relation, stream, unwritten->data, size);
	edit_commit(EDIT_PAGES, InvalidTransactionId);
	unwritten->len -= size;
	memmove(unwritten->data, unwritten->data + size, unwritten->len);
}

/* Only whole pages are written before the end, so that each is logged once. */
static PieceRef
append_bytes(void *destination, const char *bytes, size_t size)
{
	RunWriter *writer = destination;
	StringInfo unwritten = &writer->unwritten;
	PieceRef place = {writer->run.stream.length + unwritten->len, size};

	appendBinaryStringInfo(unwritten, bytes, (int) size);
	if (unwritten->len >= WRITE_PAGES * STREAM_PAGE_BYTES)
		write_out(writer, unwritten->len - unwritten->len % STREAM_PAGE_BYTES);
	return place;
}

RunWriter *
run_writer_create(const Tree *tree, Output output, uint64 expected_length, uint64 max_partitions)
{
	TupleDesc descriptor = tree_descriptor(tree->relation);
	RunWriter *writer = palloc0(sizeof(RunWriter));

	writer->tree = *tree;
	writer->output = output;
	writer->expected_length = expected_length;
	writer->block_value_bytes =
		tree->relation->rd_index ? INDEX_BLOCK_VALUE_BYTES : BLOCK_VALUE_BYTES;
	writer->run.bounds = EMPTY_CLUSTERING_BOUNDS;
	writer->run.has_no_locks = writer->run.has_no_tiebreakers = true;
	initStringInfo(&writer->unwritten);
	initStringInfo(&writer->block_bound);
	initStringInfo(&writer->block_last);
	block_builder_init(&writer->block, BLOCK_FOR_RUN, tree->layout, column_types_create(descriptor),
					   descriptor->natts, BLOCK_ENTRIES);
	writer->block_context = arena_create(CurrentMemoryContext, "widecol run block");
	index_builder_init(&writer->index, append_bytes, writer);
	bloom_begin(&writer->bloom, max_partitions);
	return writer;
}

/* What is not frozen will be written again, by the next compaction or VACUUM. */
static EncodeEffort
choose_effort(const RunWriter *writer)
{
	uint64 partitions = writer->bloom.npartitions - writer->earlier_partitions;
	int nentries = writer->block.nentries;

	if (writer->nfrozen < nentries / 2 && writer->run.stream.length < MOST_HASTY_BYTES)
		return ENCODE_FAST;
	if (writer->tree.relation->rd_index || partitions * SLICED_PARTITION_ROWS > (uint64) nentries)
		return ENCODE_SMALL;
	return ENCODE_SMALLEST;
}

/* Runs in the block's context, and resets it. */
static void
write_block(RunWriter *writer)
{
	IndexItem item = {.bound = writer->block_bound.data, .bound_length = writer->block_bound.len};
	StringInfoData bytes;

	writer->run.nentries += writer->block.nentries;
	initStringInfo(&bytes);
	item.child.size = block_builder_encode(&writer->block, choose_effort(writer), &bytes);
	writer->earlier_partitions = writer->bloom.npartitions;
	writer->nfrozen = 0;
	item.child.offset = append_bytes(writer, bytes.data, bytes.len).offset;
	index_builder_add(&writer->index, item);
	MemoryContextReset(writer->block_context);
}

static bool
block_is_due(const RunWriter *writer, bool starts_partition)
{
	int share = starts_partition ? 2 : 1;

	return writer->block.nentries > 0 &&
		   (writer->block.nentries * share >= BLOCK_ENTRIES ||
			writer->block.value_bytes * share >= writer->block_value_bytes);
}

/* As much of the first position as tells it from the last block's. */
static void
set_block_bound(RunWriter *writer, const Position *first)
{
	const Position *last = (const Position *) writer->block_last.data;
	int common = writer->block_last.len > 0 ? Min(last->length, first->length - 1) : 0;
	int length = 0;

	while (length < common && first->data[length] == last->data[length])
		length++;
	resetStringInfo(&writer->block_bound);
	appendBinaryStringInfo(&writer->block_bound, first->data,
						   writer->block_last.len > 0 ? length + 1 : first->length);
}

void
run_writer_add(RunWriter *writer, const Entry *entry, bool continues)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->block_context);
	uint64 hash = position_partition_hash(entry->position);
	bool starts_partition = writer->bloom.npartitions == 0 || hash != writer->last_hash;

	if (block_is_due(writer, starts_partition))
		write_block(writer);
	if (writer->block.nentries == 0)
		set_block_bound(writer, entry->position);
	block_builder_add(&writer->block, entry, continues);
	writer->nfrozen += !TransactionIdIsValid(entry->xid);
	if (block_is_due(writer, true))
		position_save(&writer->block_last, entry->position);
	MemoryContextSwitchTo(caller);

	clustering_bounds_add(&writer->run.bounds, entry->position);
	writer->run.has_no_locks &= entry->kind != ENTRY_LOCK;
	writer->run.has_no_tiebreakers &= position_tiebreaker(entry->position) == 0;
	if (starts_partition)
		bloom_add(&writer->bloom, hash);
	writer->last_hash = hash;
}

void
run_writer_retract(RunWriter *writer)
{
	Assert(writer->block.nentries > 0);
	writer->block.nentries--;
}

Run
run_writer_finish(RunWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->block_context);
	Run *run = &writer->run;

	if (writer->block.nentries > 0)
		write_block(writer);
	MemoryContextSwitchTo(caller);
	if (run->nentries == 0)
		return *run;

	index_builder_finish(&writer->index, run);
	bloom_finish(&writer->bloom);
	run->npartitions = writer->bloom.npartitions;
	run->bloom_blocks = writer->bloom.nblocks;
	run->bloom_offset = append_bytes(writer, (const char *) writer->bloom.blocks,
									 (size_t) run->bloom_blocks * BLOOM_BLOCK_BYTES)
							.offset;

	writer->expected_length = 0;
	write_out(writer, writer->unwritten.len);
	stream_trim(&run->stream);
	return *run;
}
