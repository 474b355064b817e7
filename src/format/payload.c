/*
 * payload.c
 *	  The bytes of a chunk's strings, compressed with lz4 where that pays.
 */
#include "postgres.h"

#include <lz4.h>

#include "utils/memutils.h"

#include "format/payload.h"

/* Below these sizes, lz4 cannot save enough to be worth starting. */
#define MIN_SMALL_BYTES 64
#define MIN_FAST_BYTES 512

#define MAX_PROBE_BYTES 8192

/* No byte of lz4 stands for more bytes than this. */
#define MAX_LZ4_RATIO 255

/* Leaves a decoder room to add a header and padding to each value in one allocation. */
#define MAX_PAYLOAD_BYTES (MaxAllocSize - (size_t) 16 * MAX_CHUNK_ROWS)

char *
payload_begin(StringInfo out, size_t size)
{
	write_byte(out, TAG_RAW_PAYLOAD);
	write_varint(out, size);

	/* Asking for the impossible raises StringInfo's own error about the limit. */
	return reserve_bytes(out, (int) (size <= MAX_PAYLOAD_BYTES ? size : MaxAllocSize));
}

/* Judges by a small part from the middle, since a statement is waiting. */
static bool
looks_very_compressible(const char *bytes, int size)
{
	char scratch[MAX_PROBE_BYTES];
	int probe_size = Min(Max(size / 32, MIN_FAST_BYTES), MAX_PROBE_BYTES);

	return LZ4_compress_default(bytes + (size - probe_size) / 2, scratch, probe_size,
								probe_size * 2 / 3) > 0;
}

static bool
worth_compressing(const char *bytes, int size, EncodeEffort effort)
{
	if (effort == ENCODE_SMALL)
		return size >= MIN_SMALL_BYTES;
	return size >= MIN_FAST_BYTES && looks_very_compressible(bytes, size);
}

void
payload_finish(StringInfo out, size_t size, EncodeEffort effort)
{
	const char *bytes = out->data + out->len;
	int tag_offset = out->len - 1 - (bit_length(size | 1) + 6) / 7;

	/* Compressed values cannot be read in place, so a small saving is not worth having. */
	int budget = (int) (size - size / 8);
	char *compressed;
	int compressed_size;

	if (!worth_compressing(bytes, (int) size, effort))
	{
		out->len += (int) size;
		return;
	}

	compressed = palloc(budget);
	compressed_size = LZ4_compress_default(bytes, compressed, (int) size, budget);
	if (compressed_size > 0)
	{
		out->data[tag_offset] = TAG_LZ4_PAYLOAD;
		write_varint(out, compressed_size);
		appendBinaryStringInfo(out, compressed, compressed_size);
	}
	else
		out->len += (int) size;
	pfree(compressed);
}

bool
payload_read(ChunkReader *reader, Payload *payload)
{
	int tag = read_byte(reader);
	uint64 size;
	uint64 stored_size;

	if ((tag != TAG_RAW_PAYLOAD && tag != TAG_LZ4_PAYLOAD) || !read_varint(reader, &size) ||
		size > MAX_PAYLOAD_BYTES)
		return false;

	stored_size = size;
	if (tag == TAG_LZ4_PAYLOAD && (!read_varint(reader, &stored_size) || stored_size >= size ||
								   size > stored_size * MAX_LZ4_RATIO))
		return false;

	payload->stored = read_bytes(reader, stored_size);
	payload->stored_size = stored_size;
	payload->size = size;
	payload->compressed = tag == TAG_LZ4_PAYLOAD;
	return payload->stored != NULL;
}

bool
payload_extract(const Payload *payload, char *destination)
{
	if (payload->compressed)
		return LZ4_decompress_safe(payload->stored, destination, (int) payload->stored_size,
								   (int) payload->size) == (int) payload->size;
	memcpy(destination, payload->stored, payload->size);
	return true;
}
