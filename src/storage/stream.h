/*
 * stream.h
 *	  A stream is a string of bytes that only grows, laid over a few extents of pages.
 *
 * Each page is stamped with its stream and its place in it. Readers pin nothing: they find out
 * from the stamp that a stream was freed and its pages were used again.
 */
#ifndef WIDECOL_STREAM_H
#define WIDECOL_STREAM_H

#include "storage/wal.h"

#define MAX_EXTENTS 24

typedef struct Extent
{
	BlockNumber first;
	uint32 npages;
} Extent;

typedef struct Stream
{
	uint64 id; /* never used twice in a file; 0 for no stream */
	uint64 length;
	uint32 npages;
	uint32 nextents;
	Extent extents[MAX_EXTENTS];
} Stream;

typedef struct PageStamp
{
	uint64 stream_id;
	uint64 page_number;
} PageStamp;

#define STREAM_PAGE_BYTES (PAGE_BODY_BYTES - (int) sizeof(PageStamp))

static inline uint64
stream_pages_for(uint64 length)
{
	return (length + STREAM_PAGE_BYTES - 1) / STREAM_PAGE_BYTES;
}

/* The block that holds a byte; InvalidBlockNumber if it lies past the stream's extents. */
extern BlockNumber stream_block_at(const Stream *stream, uint64 offset);

/* Returns InvalidBlockNumber, or else the first block that does not hold what was asked for. */
extern BlockNumber stream_read(Relation relation, const Stream *stream, uint64 offset, size_t size,
							   char *target);

/*
 * Writes at the end of a stream that has the room. Begins an edit and leaves the last pages in
 * it, with room for one more page; the caller commits it.
 */
extern void stream_append(Relation relation, Stream *stream, const char *data, size_t size);

extern void stream_add_extent(Stream *stream, Extent extent);

/* Gives up the pages past the stream's length. */
extern void stream_trim(Stream *stream);

/* One past the stream's highest block. */
extern BlockNumber stream_end_block(const Stream *stream);

#endif
