/*
 * piece.h
 *	  A piece is the unit that is read from a stream: some bytes, followed by their CRC-32C.
 */
#ifndef WIDECOL_PIECE_H
#define WIDECOL_PIECE_H

#include "lib/stringinfo.h"
#include "port/pg_crc32c.h"

#define PIECE_TRAILER_BYTES ((int) sizeof(pg_crc32c))

typedef struct PieceRef
{
	uint64 offset;
	uint64 size; /* with the trailer */
} PieceRef;

static inline pg_crc32c
checksum_bytes(const void *data, size_t size)
{
	pg_crc32c crc;

	INIT_CRC32C(crc);
	COMP_CRC32C(crc, data, size);
	FIN_CRC32C(crc);
	return crc;
}

/* Makes a piece of everything in "out" from "start" on. */
static inline void
piece_seal(StringInfo out, int start)
{
	pg_crc32c crc = checksum_bytes(out->data + start, out->len - start);

	appendBinaryStringInfo(out, (const char *) &crc, sizeof(crc));
}

static inline bool
piece_is_intact(const char *piece, size_t size)
{
	pg_crc32c crc;

	if (size < sizeof(crc))
		return false;
	crc = checksum_bytes(piece, size - sizeof(crc));
	return memcmp(&crc, piece + size - sizeof(crc), sizeof(crc)) == 0;
}

#endif
