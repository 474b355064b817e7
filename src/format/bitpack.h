/*
 * bitpack.h
 *	  Stores integers as offsets from a base, in a fixed number of bits each.
 */
#ifndef WIDECOL_BITPACK_H
#define WIDECOL_BITPACK_H

#include "format/chunk.h"
#include "format/column.h"

/* Up to this width, one 8-byte load covers a value wherever in a byte it starts. */
#define MAX_NARROW_WIDTH 56

/* The least supported width that holds offsets up to "range". */
static inline int
bitpack_width(uint64 range)
{
	int width = bit_length(range);

	return width <= MAX_NARROW_WIDTH ? width : 64;
}

static inline int
bitpack_size(int count, int width)
{
	return (count * width + 7) / 8;
}

/* Writes the base, the width, and the low "width" bits of each value's offset from the base. */
extern void bitpack_encode(StringInfo out, const uint64 *values, int count, uint64 base, int width);

/* Returns the width, or -1 if the input is malformed. */
extern int bitpack_decode(ChunkReader *reader, uint64 *values, Excerpt wanted);

extern void fill_words(uint64 *values, int count, uint64 value);

#endif
