/*
 * column.h
 *	  Encodes the values of one column, for a group of rows, as a chunk of bytes.
 *
 * Values read back bit for bit. A chunk does not record its type or row count.
 */
#ifndef WIDECOL_COLUMN_H
#define WIDECOL_COLUMN_H

#include "lib/stringinfo.h"

#include "base/compat.h"

#define MAX_CHUNK_ROWS 1024

/* How a value is held in a Datum. These numbers are stored on disk. */
typedef enum ColumnClass : uint8
{
	COLUMN_INTEGER = 0, /* any other pass-by-value type; all 64 bits of the Datum are kept */
	COLUMN_FLOAT4 = 1,
	COLUMN_FLOAT8 = 2,
	COLUMN_VARLENA = 3, /* neither compressed nor external; a header of 1 or 4 bytes */
	COLUMN_FIXED = 4    /* passed by reference, "width" bytes long */
} ColumnClass;

typedef struct ColumnType
{
	ColumnClass class;
	uint8 align;  /* 1, 2, 4 or 8: what COLUMN_FIXED values and 4-byte varlena headers need */
	uint16 width; /* for COLUMN_FIXED; otherwise 0 */
} ColumnType;

typedef enum EncodeEffort
{
	ENCODE_FAST,    /* for the commit log, while a statement waits */
	ENCODE_SMALL,   /* for runs */
	ENCODE_SMALLEST /* for the blocks of runs that are read many rows at a time */
} EncodeEffort;

/* Of a sequence of "count" values, those from "first" up to "end". It is never empty. */
typedef struct Excerpt
{
	int count;
	int first;
	int end;
} Excerpt;

static inline Excerpt
excerpt_of_all(int count)
{
	return (Excerpt) {count, 0, count};
}

static inline int
excerpt_length(Excerpt excerpt)
{
	return excerpt.end - excerpt.first;
}

/* Appends a chunk of 1 to MAX_CHUNK_ROWS rows to "out". "nulls" may be NULL if there are none. */
extern void column_encode(StringInfo out, ColumnType type, const Datum *values, const bool *nulls,
						  int nrows, EncodeEffort effort);

/*
 * Fills "values" and "nulls" with just the rows asked for; a NULL's Datum is 0. Values passed by
 * reference point into "chunk", which may have any alignment, or into CurrentMemoryContext.
 * Returns false if what it reads is malformed. Reads nothing outside the chunk.
 */
extern bool column_decode(const char *chunk, size_t size, ColumnType type, Excerpt rows,
						  Datum *values, bool *nulls);

#endif
