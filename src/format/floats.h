/*
 * floats.h
 *	  Encodes floating-point numbers, given as the bits of their Datums.
 *
 * "class" is COLUMN_FLOAT4 or COLUMN_FLOAT8.
 */
#ifndef WIDECOL_FLOATS_H
#define WIDECOL_FLOATS_H

#include "format/chunk.h"
#include "format/column.h"

extern void floats_encode(StringInfo out, ColumnClass class, const uint64 *values, int count,
						  EncodeEffort effort);

/* Returns false if the input is malformed. */
extern bool floats_decode(ChunkReader *reader, ColumnClass class, uint64 *values, Excerpt wanted);

#endif
