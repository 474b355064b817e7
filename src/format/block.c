/*
 * block.c
 *	  Reads blocks.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "utils/memutils.h"

#include "format/block.h"
#include "format/chunk.h"

/* Shared by all columns that are not stored. Never written to. */
static Datum zeros[MAX_BLOCK_ENTRIES];
static bool all_null[MAX_BLOCK_ENTRIES];

EntryBlock *
block_create(int nentries, int natts)
{
	int ncolumns = HIDDEN_COLUMNS + natts;
	EntryBlock *block = palloc(sizeof(EntryBlock));

	if (!all_null[0])
		memset(all_null, true, sizeof(all_null));

	block->context = CurrentMemoryContext;
	block->nentries = nentries;
	block->natts = natts;
	block->vectors = palloc(ncolumns * sizeof(Vector));
	block->types = palloc0(ncolumns * sizeof(ColumnType));
	block->chunks = NULL;
	block->decoded = excerpt_of_all(nentries);
	block->head = NULL;
	block->positions = NULL;
	for (int column = 0; column < ncolumns; column++)
		block->vectors[column] = (Vector) {zeros, all_null};
	return block;
}

static bool
read_zone(ChunkReader *reader, Zone *zone)
{
	uint64 min;
	uint64 span;

	if (!read_signed_varint(reader, &min) || !read_varint(reader, &span))
		return false;
	*zone = (Zone) {(int64) min, (int64) (min + span)};
	return true;
}

static bool
read_directory_entry(EntryBlock *block, ChunkReader *reader)
{
	uint64 column;
	Chunk *chunk;
	ColumnType *type;
	int width = 0;
	int size;

	if (!read_varint(reader, &column) || column >= (uint64) HIDDEN_COLUMNS + block->natts)
		return false;
	chunk = &block->chunks[column];
	type = &block->types[column];

	chunk->flags = read_byte(reader);
	if ((chunk->flags & CHUNK_CLASS_MASK) > COLUMN_FIXED)
		return false;
	type->class = chunk->flags & CHUNK_CLASS_MASK;
	type->align = 1 << ((chunk->flags >> CHUNK_ALIGN_SHIFT) & CHUNK_ALIGN_MASK);
	if ((type->class == COLUMN_FIXED && !read_count(reader, PG_INT16_MAX, &width)) ||
		!read_count(reader, MaxAllocSize, &size))
		return false;
	type->width = width;
	chunk->place.size = size;
	block->vectors[column].values = NULL;
	return !(chunk->flags & CHUNK_HAS_ZONE) || read_zone(reader, &chunk->zone);
}

/* Chunks lie in column order, those of the head after its directory and the rest after it. */
static bool
place_chunks(EntryBlock *block, uint64 directory_size, uint64 head_size)
{
	uint64 inside = directory_size;
	uint64 outside = head_size;

	for (int column = 0; column < HIDDEN_COLUMNS + block->natts; column++)
	{
		Chunk *chunk = &block->chunks[column];
		uint64 *next = (chunk->flags & CHUNK_IN_HEAD) ? &inside : &outside;

		chunk->place.offset = *next;
		*next += chunk->place.size;
	}
	return inside + PIECE_TRAILER_BYTES == head_size;
}

EntryBlock *
block_open(const char *head, size_t size)
{
	ChunkReader reader = {head, head + size};
	int nentries;
	uint64 natts;
	uint64 nchunks;
	EntryBlock *block;

	if (!read_count(&reader, MAX_BLOCK_ENTRIES, &nentries) || !read_varint(&reader, &natts) ||
		natts > MaxHeapAttributeNumber || !read_varint(&reader, &nchunks))
		return NULL;

	block = block_create(nentries, (int) natts);
	block->head = head;
	block->decoded.end = 0;
	block->chunks = palloc0((HIDDEN_COLUMNS + natts) * sizeof(Chunk));
	for (uint64 i = 0; i < nchunks; i++)
		if (!read_directory_entry(block, &reader))
			return NULL;
	return place_chunks(block, reader.next - head, size) ? block : NULL;
}

/* A block that is asked twice is likely to be asked again, so it is then decoded whole. */
void
block_require_rows(EntryBlock *block, Excerpt rows)
{
	if (block->decoded.end == 0)
		block->decoded = rows;
	if (rows.first >= block->decoded.first && rows.end <= block->decoded.end)
		return;

	block->decoded = excerpt_of_all(block->nentries);
	for (int column = HIDDEN_COLUMNS; column < HIDDEN_COLUMNS + block->natts; column++)
		if (block->chunks[column].piece != NULL)
			block->vectors[column].values = NULL;
}

bool
block_decode_column(EntryBlock *block, int column)
{
	const Chunk *chunk = &block->chunks[column];
	bool in_head = chunk->piece == NULL;
	Excerpt rows = in_head ? excerpt_of_all(block->nentries) : block->decoded;
	MemoryContext caller = MemoryContextSwitchTo(block->context);
	Datum *values = palloc(excerpt_length(rows) * (sizeof(Datum) + sizeof(bool)));
	bool *nulls = (bool *) (values + excerpt_length(rows));
	bool decoded = column_decode(in_head ? block->head + chunk->place.offset : chunk->piece,
								 chunk->place.size - (in_head ? 0 : PIECE_TRAILER_BYTES),
								 block->types[column], rows, values, nulls);

	MemoryContextSwitchTo(caller);
	if (decoded)
		block->vectors[column] = (Vector) {values - rows.first, nulls - rows.first};
	return decoded;
}

bool
block_decode_from_head(EntryBlock *block, int column)
{
	if (block->vectors[column].values != NULL)
		return true;
	return (block->chunks[column].flags & CHUNK_IN_HEAD) && block_decode_column(block, column);
}

bool
block_decode_keys(EntryBlock *block, const KeyLayout *layout)
{
	MemoryContext caller;

	for (int column = 0; column < HIDDEN_COLUMNS; column++)
		if (!block_decode_from_head(block, column))
			return false;
	for (int i = 0; i < layout->ncolumns; i++)
	{
		int attnum = layout->columns[i].attnum;

		if (attnum > block->natts || !block_decode_from_head(block, COLUMN_OF_ATTNUM(attnum)))
			return false;
	}

	caller = MemoryContextSwitchTo(block->context);
	block->positions = palloc0(block->nentries * sizeof(Position *));
	position_builder_init(&block->position_builder, layout);
	MemoryContextSwitchTo(caller);
	return true;
}

bool
block_can_be_skipped(const EntryBlock *block, const ZoneFilter *filters, int nfilters)
{
	static_assert(ENTRY_INSERT == 0, "a block of inserts stores no kinds");
	if (block_has_hidden(block, HIDDEN_KIND))
		return false;

	for (int i = 0; i < nfilters; i++)
	{
		int column = COLUMN_OF_ATTNUM(filters[i].attnum);
		const Chunk *chunk;

		/* A column's type is unknown while it is dropped, and the drop can be rolled back. */
		if (filters[i].attnum > block->natts ||
			filters[i].is_float == (block->types[column].class == COLUMN_INTEGER))
			continue;
		chunk = &block->chunks[column];
		if ((chunk->flags & CHUNK_HAS_ZONE) &&
			(chunk->zone.max < filters[i].zone.min || chunk->zone.min > filters[i].zone.max))
			return true;
	}
	return false;
}

Position *
block_build_position(EntryBlock *block, int row)
{
	const KeyLayout *layout = block->position_builder.layout;
	MemoryContext caller = MemoryContextSwitchTo(block->context);
	Datum values[MAX_KEY_COLUMNS];
	bool nulls[MAX_KEY_COLUMNS];
	Position *position;

	for (int i = 0; i < layout->ncolumns; i++)
	{
		const Vector *vector = &block->vectors[COLUMN_OF_ATTNUM(layout->columns[i].attnum)];

		values[i] = vector->values[row];
		nulls[i] = vector->nulls[row];
	}
	position = position_build(&block->position_builder, values, nulls,
							  (int64) block_hidden(block, HIDDEN_TOKEN, row));
	position_set_version(position, block_hidden(block, HIDDEN_TIEBREAKER, row),
						 block_hidden(block, HIDDEN_GENERATION, row));
	MemoryContextSwitchTo(caller);
	return block->positions[row] = position;
}

int
block_count_below(EntryBlock *block, int first, int end, const KeyCut *cut)
{
	int low = first;

	if (cut->length == 0)
		return cut->after ? end - first : 0;
	while (low < end)
	{
		int middle = (low + end) / 2;

		if (position_is_below(block_position(block, middle), cut))
			low = middle + 1;
		else
			end = middle;
	}
	return low - first;
}

void
block_get_header(EntryBlock *block, int row, Entry *entry)
{
	entry->position = block_position(block, row);
	entry->kind = (EntryKind) block_hidden(block, HIDDEN_KIND, row);
	entry->xid = (TransactionId) block_hidden(block, HIDDEN_XID, row);
	entry->cid = (CommandId) block_hidden(block, HIDDEN_CID, row);
	entry->successor =
		(struct varlena *) DatumGetPointer(block_hidden(block, HIDDEN_SUCCESSOR, row));
	entry->natts = block_entry_natts(block, row);
	entry->types = block->types + HIDDEN_COLUMNS;
}

void
block_get_values(const EntryBlock *block, int row, int natts, Entry *entry)
{
	const Vector *vectors = block->vectors + HIDDEN_COLUMNS;

	for (int i = 0; i < natts; i++)
	{
		entry->nulls[i] = vectors[i].values == NULL || vectors[i].nulls[row];
		entry->values[i] = entry->nulls[i] ? 0 : vectors[i].values[row];
	}
}
