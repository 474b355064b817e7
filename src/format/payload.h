/*
 * payload.h
 *	  The bytes of a chunk's strings, compressed where that pays.
 */
#ifndef WIDECOL_PAYLOAD_H
#define WIDECOL_PAYLOAD_H

#include "format/chunk.h"
#include "format/column.h"

typedef struct Payload
{
	const char *stored; /* points into the chunk */
	size_t stored_size;
	size_t size;
	bool compressed;
	bool is_huffman; /* or else, if compressed, lz4 */
} Payload;

/* Returns room for "size" bytes. Fill it, and call payload_finish before any other write. */
extern char *payload_begin(StringInfo out, size_t size);
extern void payload_finish(StringInfo out, size_t size, EncodeEffort effort);

/*
 * Returns false if the input is malformed. Otherwise "size" is safe to allocate: it is below
 * MaxAllocSize, and no more than lz4 can make of the bytes that are there.
 */
extern bool payload_read(ChunkReader *reader, Payload *payload);

/* Writes payload->size bytes. Returns false if they cannot be decompressed. */
extern bool payload_extract(const Payload *payload, char *destination);

#endif
