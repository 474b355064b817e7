/*
 * integers.h
 *	  Encodes a sequence of 64-bit integers. Every other encoding stores its numbers this way.
 *
 * A sequence has 1 to MAX_CHUNK_ROWS values and does not record how many. Values are ordered as
 * signed, but held as uint64 because all arithmetic on them wraps around.
 */
#ifndef WIDECOL_INTEGERS_H
#define WIDECOL_INTEGERS_H

#include "format/chunk.h"
#include "format/column.h"

/* How many encodings may enclose a sequence. Part of the format: it bounds a decoder's stack. */
#define MAX_INTEGER_DEPTH 5

extern void integers_encode(StringInfo out, const uint64 *values, int count, EncodeEffort effort);

/* These return false if the input is malformed. */
extern bool integers_decode(ChunkReader *reader, uint64 *values, Excerpt wanted);

/* Decodes a sequence of indexes into "entries", and gives the entries that they name. */
extern bool integers_decode_entries(ChunkReader *reader, uint64 *values, Excerpt wanted,
									const uint64 *entries, int nentries);

#endif
