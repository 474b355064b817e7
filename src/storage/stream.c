/*
 * stream.c
 *	  Reads and writes streams.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "storage/file.h"
#include "storage/stream.h"

/* For a stream that is longer than this, the file grows by so many pages at a time. */
#define EXTENSION_PAGES 32

BlockNumber
stream_block_at(const Stream *stream, uint64 offset)
{
	uint64 page = offset / STREAM_PAGE_BYTES;

	for (uint32 i = 0; i < stream->nextents; i++)
	{
		if (page < stream->extents[i].npages)
			return stream->extents[i].first + page;
		page -= stream->extents[i].npages;
	}
	return InvalidBlockNumber;
}

BlockNumber
stream_read(Relation relation, const Stream *stream, uint64 offset, size_t size, char *target)
{
	Assert(offset + size <= stream->length);
	while (size > 0)
	{
		PageStamp stamp = {stream->id, offset / STREAM_PAGE_BYTES};
		int start = sizeof(stamp) + offset % STREAM_PAGE_BYTES;
		int length = Min(size, PAGE_BODY_BYTES - start);
		BlockNumber block = stream_block_at(stream, offset);
		Buffer buffer = file_read_page_at(relation, block, (int) SizeOfPageHeaderData + start,
										  BUFFER_LOCK_SHARE);
		Page page = BufferGetPage(buffer);
		bool found = page_body_length(page) >= start + length &&
					 memcmp(page_body(page), &stamp, sizeof(stamp)) == 0;

		if (found)
			memcpy(target, page_body(page) + start, length);
		UnlockReleaseBuffer(buffer);
		if (!found)
			return block;

		target += length;
		offset += length;
		size -= length;
		CHECK_FOR_INTERRUPTS();
	}
	return InvalidBlockNumber;
}

static uint64
pages_wanted(const Stream *stream, uint64 length)
{
	uint64 pages = stream_pages_for(length);

	return pages > EXTENSION_PAGES ? Min(TYPEALIGN64(EXTENSION_PAGES, pages), stream->npages)
								   : pages;
}

static void
extend_file_for(Relation relation, const Stream *stream, uint64 new_length)
{
	BlockNumber nblocks = 0;

	if (stream_pages_for(new_length) == stream_pages_for(stream->length))
		return;
	for (uint64 page = stream_pages_for(stream->length); page < pages_wanted(stream, new_length);
		 page++)
		nblocks = Max(nblocks, stream_block_at(stream, page * STREAM_PAGE_BYTES) + 1);
	if (nblocks > 0)
		file_extend(relation, nblocks);
}

void
stream_append(Relation relation, Stream *stream, const char *data, size_t size)
{
	Assert(stream_pages_for(stream->length + size) <= stream->npages);
	extend_file_for(relation, stream, stream->length + size);

	edit_begin(relation);
	while (size > 0)
	{
		PageStamp stamp = {stream->id, stream->length / STREAM_PAGE_BYTES};
		int start = sizeof(stamp) + stream->length % STREAM_PAGE_BYTES;
		int length = Min(size, PAGE_BODY_BYTES - start);
		BlockNumber block = stream_block_at(stream, stream->length);

		if (edit_page_count() == MAX_EDIT_PAGES - 1)
		{
			edit_commit(EDIT_PAGES, InvalidTransactionId);
			CHECK_FOR_INTERRUPTS();
		}
		if (start == sizeof(stamp))
		{
			edit_add_page(file_claim_page(relation, block), true, start + length);
			edit_patch(0, &stamp, sizeof(stamp));
		}
		else
			edit_add_page(file_read_page(relation, block, BUFFER_LOCK_EXCLUSIVE), false,
						  start + length);
		edit_patch(start, data, length);

		stream->length += length;
		data += length;
		size -= length;
	}
}

void
stream_add_extent(Stream *stream, Extent extent)
{
	Extent *last = stream->nextents > 0 ? &stream->extents[stream->nextents - 1] : NULL;

	if (last != NULL && last->first + last->npages == extent.first)
		last->npages += extent.npages;
	else if (stream->nextents < MAX_EXTENTS)
		stream->extents[stream->nextents++] = extent;
	else
		elog(ERROR, "widecol stream has too many extents");
	stream->npages += extent.npages;
}

void
stream_trim(Stream *stream)
{
	uint32 needed = stream_pages_for(stream->length);

	while (stream->npages > needed)
	{
		Extent *last = &stream->extents[stream->nextents - 1];
		uint32 spare = Min(last->npages, stream->npages - needed);

		last->npages -= spare;
		stream->npages -= spare;
		if (last->npages == 0)
			stream->extents[--stream->nextents] = (Extent) {0};
	}
}

BlockNumber
stream_end_block(const Stream *stream)
{
	BlockNumber end = 0;

	for (uint32 i = 0; i < stream->nextents; i++)
		end = Max(end, stream->extents[i].first + stream->extents[i].npages);
	return end;
}
