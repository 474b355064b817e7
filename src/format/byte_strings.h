/*
 * byte_strings.h
 *	  Encodes values that are passed by reference: varlenas, and values of a fixed width.
 */
#ifndef WIDECOL_BYTE_STRINGS_H
#define WIDECOL_BYTE_STRINGS_H

#include "format/chunk.h"
#include "format/column.h"

extern void byte_strings_encode(StringInfo out, ColumnType type, const Datum *values, int count,
								EncodeEffort effort);

/* Returns false if the input is malformed. */
extern bool byte_strings_decode(ChunkReader *reader, ColumnType type, Datum *values,
								Excerpt wanted);

#endif
