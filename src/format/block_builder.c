/*
 * block_builder.c
 *	  Collects entries and encodes them as a block.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "format/block_builder.h"
#include "format/chunk.h"

#define CACHE_LINE_VALUES 8

/* The three parts of a block, as its columns are encoded one by one. */
typedef struct BlockParts
{
	EncodeEffort effort;
	int nchunks;
	StringInfoData directory;
	StringInfoData inside;
	StringInfoData outside;
} BlockParts;

void
block_builder_init(BlockBuilder *builder, BlockUse use, const KeyLayout *layout,
				   const ColumnType *types, int natts, int capacity)
{
	size_t ncolumns = HIDDEN_COLUMNS + natts;

	/* With a stride that is a power of two, all of a row would compete for one set of the cache. */
	size_t stride = capacity | (capacity > 1 ? CACHE_LINE_VALUES : 0);
	Datum *values = palloc(ncolumns * stride * sizeof(Datum));
	bool *nulls = palloc(ncolumns * stride);

	*builder = (BlockBuilder) {.use = use,
							   .layout = layout,
							   .natts = natts,
							   .types = palloc(ncolumns * sizeof(ColumnType)),
							   .vectors = palloc(ncolumns * sizeof(Vector))};
	for (size_t column = 0; column < ncolumns; column++)
	{
		builder->vectors[column] = (Vector) {values + column * stride, nulls + column * stride};
		builder->types[column] = column < HIDDEN_COLUMNS ? (ColumnType) {COLUMN_INTEGER, 1, 0}
														 : types[column - HIDDEN_COLUMNS];
	}
	builder->types[HIDDEN_SUCCESSOR] = (ColumnType) {COLUMN_VARLENA, sizeof(int32), 0};
}

/* Copies a value, unless the entry before holds the same one, as all through a partition. */
static Datum
keep_value(BlockBuilder *builder, int column, Datum value)
{
	ColumnType type = builder->types[column];
	const Vector *vector = &builder->vectors[column];
	size_t size = column_value_size(type, value);
	int before = builder->nentries - 1;

	if (before >= 0 && !vector->nulls[before] &&
		column_value_size(type, vector->values[before]) == size &&
		memcmp(DatumGetPointer(vector->values[before]), DatumGetPointer(value), size) == 0)
	{
		/* A long value still counts, since the encoding may not see that it repeats. */
		builder->value_bytes += size / 64;
		return vector->values[before];
	}
	builder->value_bytes += size;
	return PointerGetDatum(memcpy(palloc(size), DatumGetPointer(value), size));
}

static inline void
set_value(BlockBuilder *builder, int column, int row, Datum value, bool isnull)
{
	Vector vector = builder->vectors[column];

	if (isnull)
		value = 0;
	else if (builder->use == BLOCK_FOR_RUN && !column_is_by_value(builder->types[column]))
		value = keep_value(builder, column, value);
	vector.values[row] = value;
	vector.nulls[row] = isnull;
}

/* The hidden columns lie one after another. */
static inline void
set_header(BlockBuilder *builder, int row, const Entry *entry, bool continues)
{
	Datum *hidden = builder->vectors[0].values + row;
	ptrdiff_t stride = builder->vectors[1].values - builder->vectors[0].values;
	const Position *position = entry->position;
	Datum header[HIDDEN_SUCCESSOR] = {[HIDDEN_KIND] = entry->kind,
									  [HIDDEN_XID] = entry->xid,
									  [HIDDEN_CID] = entry->cid,
									  [HIDDEN_LACKING] = builder->natts - entry->natts,
									  [HIDDEN_TIEBREAKER] = position_tiebreaker(position),
									  [HIDDEN_GENERATION] = position_generation(position),
									  [HIDDEN_CONTINUES] = continues,
									  [HIDDEN_TOKEN] = builder->layout->npartition == 0
														   ? (Datum) key_read_token(position->data)
														   : 0};

	for (int column = 0; column < HIDDEN_SUCCESSOR; column++)
		hidden[column * stride] = header[column];
	set_value(builder, HIDDEN_SUCCESSOR, row, PointerGetDatum(entry->successor),
			  entry->successor == NULL);
}

void
block_builder_add(BlockBuilder *builder, const Entry *entry, bool continues)
{
	int row = builder->nentries;
	int natts = entry->natts;

	Assert(natts <= builder->natts);
	set_header(builder, row, entry, continues);
	for (int i = 0; i < natts; i++)
		set_value(builder, HIDDEN_COLUMNS + i, row, entry->values[i], entry->nulls[i]);
	for (int i = natts; i < builder->natts; i++)
		set_value(builder, HIDDEN_COLUMNS + i, row, 0, true);
	builder->nentries++;
}

void
block_builder_add_batch(BlockBuilder *builder, const Entry *entries, int count)
{
	Assert(builder->use == BLOCK_FOR_LOG && builder->nentries == 0);
	for (int row = 0; row < count; row++)
		set_header(builder, row, &entries[row], false);
	for (int i = 0; i < builder->natts; i++)
	{
		Vector vector = builder->vectors[HIDDEN_COLUMNS + i];

		for (int row = 0; row < count; row++)
		{
			bool isnull = entries[row].nulls[i];

			vector.values[row] = isnull ? 0 : entries[row].values[i];
			vector.nulls[row] = isnull;
		}
	}
	builder->nentries = count;
}

static Zone
zone_of(ColumnClass class, const Datum *values, const bool *nulls, int nentries)
{
	Zone zone = EMPTY_ZONE;

	for (int row = 0; row < nentries; row++)
	{
		int64 rank;

		if (nulls != NULL && nulls[row])
			continue;
		rank = zone_rank(class, values[row]);
		zone.min = Min(zone.min, rank);
		zone.max = Max(zone.max, rank);
	}
	return zone;
}

static bool
column_is_empty(const BlockBuilder *builder, int column)
{
	const Vector *vector = &builder->vectors[column];

	if (column >= HIDDEN_COLUMNS)
		return memchr(vector->nulls, false, builder->nentries) == NULL;
	return vector->values[0] == 0 &&
		   memcmp(vector->values, vector->values + 1, (builder->nentries - 1) * sizeof(Datum)) == 0;
}

static bool
column_belongs_in_head(const BlockBuilder *builder, int column)
{
	if (builder->use == BLOCK_FOR_LOG || column < HIDDEN_COLUMNS)
		return true;
	for (int i = 0; i < builder->layout->ncolumns; i++)
		if (COLUMN_OF_ATTNUM(builder->layout->columns[i].attnum) == column)
			return true;
	return false;
}

static void
encode_column(const BlockBuilder *builder, int column, bool with_zone, BlockParts *parts)
{
	ColumnType type = builder->types[column];
	const Vector *vector = &builder->vectors[column];
	bool in_head = column_belongs_in_head(builder, column);
	StringInfo out = in_head ? &parts->inside : &parts->outside;
	int start = out->len;

	column_encode(out, type, vector->values, column < HIDDEN_SUCCESSOR ? NULL : vector->nulls,
				  builder->nentries, parts->effort);
	if (!in_head)
		piece_seal(out, start);

	parts->nchunks++;
	write_varint(&parts->directory, column);
	write_byte(&parts->directory,
			   type.class | (pg_leftmost_one_pos32(type.align) << CHUNK_ALIGN_SHIFT) |
				   (in_head ? CHUNK_IN_HEAD : 0) | (with_zone ? CHUNK_HAS_ZONE : 0));
	if (type.class == COLUMN_FIXED)
		write_varint(&parts->directory, type.width);
	write_varint(&parts->directory, out->len - start);
	if (with_zone)
	{
		Zone zone = zone_of(type.class, vector->values, vector->nulls, builder->nentries);

		write_signed_varint(&parts->directory, zone.min);
		write_varint(&parts->directory, (uint64) zone.max - (uint64) zone.min);
	}
}

/* An entry reads a column that it lacks as a default, which no zone could take into account. */
static int
end_of_zoned_columns(const BlockBuilder *builder)
{
	Zone lacking;

	if (builder->use == BLOCK_FOR_LOG)
		return 0;
	lacking =
		zone_of(COLUMN_INTEGER, builder->vectors[HIDDEN_LACKING].values, NULL, builder->nentries);
	return HIDDEN_COLUMNS + builder->natts - (int) lacking.max;
}

size_t
block_builder_encode(BlockBuilder *builder, EncodeEffort effort, StringInfo out)
{
	int zoned_end = end_of_zoned_columns(builder);
	int start = out->len;
	BlockParts parts = {effort};
	size_t head_size;

	initStringInfo(&parts.directory);
	initStringInfo(&parts.inside);
	initStringInfo(&parts.outside);
	for (int column = 0; column < HIDDEN_COLUMNS + builder->natts; column++)
	{
		bool with_zone = column >= HIDDEN_COLUMNS && column < zoned_end &&
						 zone_applies(builder->types[column].class);

		if (!column_is_empty(builder, column))
			encode_column(builder, column, with_zone, &parts);
	}

	write_varint(out, builder->nentries);
	write_varint(out, builder->natts);
	write_varint(out, parts.nchunks);
	appendBinaryStringInfo(out, parts.directory.data, parts.directory.len);
	appendBinaryStringInfo(out, parts.inside.data, parts.inside.len);
	piece_seal(out, start);
	head_size = out->len - start;
	appendBinaryStringInfo(out, parts.outside.data, parts.outside.len);

	builder->nentries = 0;
	builder->value_bytes = 0;
	return head_size;
}
