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
	switch (type.class)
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

/* Lists the rows that are NULL or those that are not, whichever are fewer. */
static pg_noinline void
encode_with_nulls(StringInfo out, ColumnType type, const Datum *values, const bool *nulls,
				  int nrows, EncodeEffort effort)
{
	uint64 gaps[MAX_CHUNK_ROWS];
	Datum present[MAX_CHUNK_ROWS];
	int npresent = 0;
	int nlisted = 0;
	bool lists_nulls;

	for (int row = 0; row < nrows; row++)
	{
		present[npresent] = values[row];
		npresent += !nulls[row];
	}
	lists_nulls = npresent * 2 > nrows;
	for (int row = 0; row < nrows; row++)
	{
		gaps[nlisted] = row;
		nlisted += nulls[row] == lists_nulls;
	}
	for (int i = nlisted - 1; i > 0; i--)
		gaps[i] -= gaps[i - 1] + 1;

	write_byte(out, lists_nulls ? TAG_SOME_NULL : TAG_MOSTLY_NULL);
	write_varint(out, nlisted);
	integers_encode(out, gaps, nlisted, effort);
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
decode_values(ChunkReader *reader, ColumnType type, Datum *values, Excerpt wanted)
{
	bool valid_align = type.align == 1 || type.align == 2 || type.align == 4 || type.align == 8;

	switch (type.class)
	{
		case COLUMN_INTEGER:
			return integers_decode(reader, (uint64 *) values, wanted);
		case COLUMN_FLOAT4:
		case COLUMN_FLOAT8:
			return floats_decode(reader, type.class, (uint64 *) values, wanted);
		case COLUMN_VARLENA:
			return valid_align && byte_strings_decode(reader, type, values, wanted);
		case COLUMN_FIXED:
			return valid_align && type.width > 0 &&
				   byte_strings_decode(reader, type, values, wanted);
	}
	return false;
}

/* Sets the flags of these rows, and says which of the stored values are theirs; perhaps none. */
static pg_noinline bool
decode_nulls(ChunkReader *reader, bool lists_nulls, Excerpt rows, bool *nulls, Excerpt *present)
{
	uint64 gaps[MAX_CHUNK_ROWS];
	Excerpt listed = {0};
	int row = -1;

	if (!read_count(reader, rows.count - 1, &listed.count) ||
		!integers_decode(reader, gaps, excerpt_of_all(listed.count)))
		return false;

	memset(nulls, !lists_nulls, excerpt_length(rows));
	for (int i = 0; i < listed.count; i++)
	{
		if (gaps[i] >= (uint64) (rows.count - row - 1))
			return false;
		row += (int) gaps[i] + 1;
		if (row >= rows.end)
			break;
		listed.end++;
		if (row < rows.first)
			listed.first++;
		else
			nulls[row - rows.first] = lists_nulls;
	}

	*present = listed;
	if (lists_nulls)
		*present =
			(Excerpt) {rows.count - listed.count, rows.first - listed.first, rows.end - listed.end};
	return present->end <= present->count;
}

static pg_noinline bool
decode_with_nulls(ChunkReader *reader, ColumnType type, bool lists_nulls, Excerpt rows,
				  Datum *values, bool *nulls)
{
	Datum stored[MAX_CHUNK_ROWS + 1];
	Excerpt present;

	if (!decode_nulls(reader, lists_nulls, rows, nulls, &present))
		return false;
	if (excerpt_length(present) == 0)
	{
		reader->next = reader->end;
		memset(values, 0, excerpt_length(rows) * sizeof(Datum));
		return true;
	}
	if (!decode_values(reader, type, stored, present))
		return false;

	/* Masking avoids an unpredictable branch, but reads one past the last value. */
	stored[excerpt_length(present)] = 0;
	for (int row = 0, next = 0; row < excerpt_length(rows); row++)
	{
		values[row] = stored[next] & ((Datum) nulls[row] - 1);
		next += !nulls[row];
	}
	return true;
}

bool
column_decode(const char *chunk, size_t size, ColumnType type, Excerpt rows, Datum *values,
			  bool *nulls)
{
	ChunkReader reader = {.next = chunk, .end = chunk + size};
	bool valid = true;

	if (rows.count < 1 || rows.count > MAX_CHUNK_ROWS)
		return false;

	if (accept_tag(&reader, TAG_ALL_NULL))
	{
		memset(values, 0, excerpt_length(rows) * sizeof(Datum));
		memset(nulls, true, excerpt_length(rows));
	}
	else if (accept_tag(&reader, TAG_SOME_NULL))
		valid = decode_with_nulls(&reader, type, true, rows, values, nulls);
	else if (accept_tag(&reader, TAG_MOSTLY_NULL))
		valid = decode_with_nulls(&reader, type, false, rows, values, nulls);
	else
	{
		memset(nulls, false, excerpt_length(rows));
		valid = decode_values(&reader, type, values, rows);
	}
	return valid && reader.next == reader.end;
}
