/*
 * column.c
 *	  Separates a column's NULLs from its values, and hands those to the encoding for their class.
 */
#include "postgres.h"

#include "format/byte_strings.h"
#include "format/column.h"
#include "format/floats.h"
#include "format/integers.h"

static void
encode_values(StringInfo out, ColumnType type, const Datum *values, int count, EncodeEffort effort)
{
	switch ((ColumnClass) type.class)
	{
		case COLUMN_INTEGER:
			integers_encode(out, (const uint64 *) values, count, effort);
			break;
		case COLUMN_FLOAT4:
		case COLUMN_FLOAT8:
			floats_encode(out, type.class, (const uint64 *) values, count, effort);
			break;
		case COLUMN_VARLENA:
		case COLUMN_FIXED:
			byte_strings_encode(out, type, values, count, effort);
			break;
	}
}

static pg_noinline void
encode_with_nulls(StringInfo out, ColumnType type, const Datum *values, const bool *nulls,
				  int nrows, EncodeEffort effort)
{
	uint64 is_present[MAX_CHUNK_ROWS];
	Datum present[MAX_CHUNK_ROWS];
	int npresent = 0;

	for (int row = 0; row < nrows; row++)
	{
		is_present[row] = !nulls[row];
		present[npresent] = values[row];
		npresent += !nulls[row];
	}

	write_byte(out, TAG_SOME_NULL);
	integers_encode(out, is_present, nrows, effort);
	encode_values(out, type, present, npresent, effort);
}

void
column_encode(StringInfo out, ColumnType type, const Datum *values, const bool *nulls, int nrows,
			  EncodeEffort effort)
{
	Assert(nrows >= 1 && nrows <= MAX_CHUNK_ROWS);

	if (nulls == NULL || memchr(nulls, true, nrows) == NULL)
		encode_values(out, type, values, nrows, effort);
	else if (memchr(nulls, false, nrows) == NULL)
		write_byte(out, TAG_ALL_NULL);
	else
		encode_with_nulls(out, type, values, nulls, nrows, effort);
	out->data[out->len] = '\0';
}

/* The type is checked too, because it may have been read from disk along with the chunk. */
static bool
decode_values(ChunkReader *reader, ColumnType type, Datum *values, int count)
{
	bool valid_align = type.align == 1 || type.align == 2 || type.align == 4 || type.align == 8;

	switch ((ColumnClass) type.class)
	{
		case COLUMN_INTEGER:
			return integers_decode(reader, (uint64 *) values, count);
		case COLUMN_FLOAT4:
		case COLUMN_FLOAT8:
			return floats_decode(reader, type.class, (uint64 *) values, count);
		case COLUMN_VARLENA:
			return valid_align && byte_strings_decode(reader, type, values, count);
		case COLUMN_FIXED:
			return valid_align && type.width > 0 &&
				   byte_strings_decode(reader, type, values, count);
	}
	return false;
}

static pg_noinline bool
decode_with_nulls(ChunkReader *reader, ColumnType type, int nrows, Datum *values, bool *nulls)
{
	Datum present[MAX_CHUNK_ROWS + 1];
	int npresent = 0;

	/* Until the last loop, "values" holds the flags. */
	if (!integers_decode(reader, (uint64 *) values, nrows))
		return false;
	for (int row = 0; row < nrows; row++)
		npresent += values[row] != 0;
	if (npresent == 0 || !decode_values(reader, type, present, npresent))
		return false;

	/* Masking avoids an unpredictable branch, but reads one past the last value. */
	present[npresent] = 0;
	for (int row = 0, next = 0; row < nrows; row++)
	{
		Datum is_present = values[row] != 0;

		nulls[row] = !is_present;
		values[row] = present[next] & (0 - is_present);
		next += (int) is_present;
	}
	return true;
}

bool
column_decode(const char *chunk, size_t size, ColumnType type, int nrows, Datum *values,
			  bool *nulls)
{
	ChunkReader reader = {.next = chunk, .end = chunk + size};
	bool valid = true;

	if (nrows < 1 || nrows > MAX_CHUNK_ROWS)
		return false;

	if (accept_tag(&reader, TAG_ALL_NULL))
	{
		memset(values, 0, nrows * sizeof(Datum));
		memset(nulls, true, nrows);
	}
	else if (accept_tag(&reader, TAG_SOME_NULL))
		valid = decode_with_nulls(&reader, type, nrows, values, nulls);
	else
	{
		memset(nulls, false, nrows);
		valid = decode_values(&reader, type, values, nrows);
	}
	return valid && reader.next == reader.end;
}
