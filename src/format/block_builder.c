/*
 * block_builder.c
 *	  Collects entries and encodes them as a block.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "format/block_builder.h"
#include "format/chunk.h"

/* The three parts of a block, as its columns are encoded one by one. */
typedef struct BlockParts
{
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
	Datum *values = palloc(ncolumns * capacity * sizeof(Datum));
	bool *nulls = palloc(ncolumns * capacity);

	*builder = (BlockBuilder){.use = use,
							  .layout = layout,
							  .natts = natts,
							  .types = palloc(ncolumns * sizeof(ColumnType)),
							  .vectors = palloc(ncolumns * sizeof(Vector))};
	for (size_t column = 0; column < ncolumns; column++)
	{
		builder->vectors[column] = (Vector){values + column * capacity, nulls + column * capacity};
		builder->types[column] = column < HIDDEN_COLUMNS ? (ColumnType){COLUMN_INTEGER, 1, 0}
														 : types[column - HIDDEN_COLUMNS];
	}
	builder->types[HIDDEN_SUCCESSOR] = (ColumnType){COLUMN_VARLENA, sizeof(int32), 0};
}

/* Copies a value, unless the entry before holds the same one, as it does all through a partition.
 */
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
set_value(BlockBuilder *builder, int column, Datum value, bool isnull)
{
	if (isnull)
		value = 0;
	else if (builder->use == BLOCK_FOR_RUN && !column_is_by_value(builder->types[column]))
		value = keep_value(builder, column, value);
	builder->vectors[column].values[builder->nentries] = value;
	builder->vectors[column].nulls[builder->nentries] = isnull;
}

void
block_builder_add(BlockBuilder *builder, const Entry *entry, bool continues)
{
	Vector *vectors = builder->vectors;
	int row = builder->nentries;

	Assert(entry->natts <= builder->natts);
	vectors[HIDDEN_KIND].values[row] = entry->kind;
	vectors[HIDDEN_XID].values[row] = entry->xid;
	vectors[HIDDEN_CID].values[row] = entry->cid;
	vectors[HIDDEN_LACKING].values[row] = builder->natts - entry->natts;
	vectors[HIDDEN_TIEBREAKER].values[row] = position_tiebreaker(entry->position);
	vectors[HIDDEN_GENERATION].values[row] = position_generation(entry->position);
	vectors[HIDDEN_CONTINUES].values[row] = continues;
	vectors[HIDDEN_TOKEN].values[row] =
		builder->layout->npartition == 0 ? (Datum) key_read_token(entry->position->data) : 0;
	set_value(builder, HIDDEN_SUCCESSOR, PointerGetDatum(entry->successor),
			  entry->successor == NULL);

	for (int i = 0; i < entry->natts; i++)
		set_value(builder, HIDDEN_COLUMNS + i, entry->values[i], entry->nulls[i]);
	for (int i = entry->natts; i < builder->natts; i++)
		set_value(builder, HIDDEN_COLUMNS + i, 0, true);
	builder->nentries++;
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
	Datum bits = 0;

	if (column >= HIDDEN_COLUMNS)
		return memchr(vector->nulls, false, builder->nentries) == NULL;
	for (int row = 0; row < builder->nentries; row++)
		bits |= vector->values[row];
	return bits == 0;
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
				  builder->nentries, builder->use == BLOCK_FOR_LOG ? ENCODE_FAST : ENCODE_SMALL);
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
block_builder_encode(BlockBuilder *builder, StringInfo out)
{
	int zoned_end = end_of_zoned_columns(builder);
	int start = out->len;
	BlockParts parts = {0};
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
