/*
 * payload.c
 *	  The bytes of a chunk's strings, compressed where that pays.
 */
#include "postgres.h"

#include <lz4.h>

#include "utils/memutils.h"

#include "format/huffman.h"
#include "format/payload.h"

/* Below these sizes, lz4 cannot save enough to be worth starting. */
#define MIN_SMALL_BYTES 64
#define MIN_FAST_BYTES 512

/* Below this, a Huffman code's table takes longer to build than its bytes do to decode. */
#define MIN_HUFFMAN_BYTES 2048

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

/* Whether lz4 brings a part from the middle down to a share of its size. */
static bool
lz4_looks_below(const char *bytes, int size, int least_probe, double share)
{
	char scratch[MAX_PROBE_BYTES];
	int probe_size = Min(Max(size / 32, least_probe), MAX_PROBE_BYTES);

	return LZ4_compress_default(bytes + (size - probe_size) / 2, scratch, probe_size,
								(int) (probe_size * Min(share, 1))) > 0;
}

/* Each leaves "compressed" empty unless it takes no more than "budget". */
static void
try_lz4(StringInfo compressed, const char *bytes, int size, int budget)
{
	compressed->len = LZ4_compress_default(bytes, reserve_bytes(compressed, budget), size, budget);
}

static ChunkTag
try_both(StringInfo compressed, const char *bytes, int size, int budget)
{
	HuffmanPlan plan;

	/* lz4 does better on the whole than on a part. */
	huffman_plan(bytes, size, &plan);
	if (lz4_looks_below(bytes, size, MIN_HUFFMAN_BYTES, 1.25 * (double) plan.coded_size / size))
		try_lz4(compressed, bytes, size, Min(budget, (int) plan.coded_size));
	if (compressed->len > 0 || (int) plan.coded_size + HUFFMAN_SYMBOLS > budget)
		return TAG_LZ4_PAYLOAD;
	huffman_encode(compressed, bytes, size, &plan);
	return TAG_HUFFMAN_PAYLOAD;
}

static bool
worth_compressing(const char *bytes, int size, EncodeEffort effort)
{
	if (effort != ENCODE_FAST)
		return size >= MIN_SMALL_BYTES;
	return size >= MIN_FAST_BYTES && lz4_looks_below(bytes, size, MIN_FAST_BYTES, 0.5);
}

void
payload_finish(StringInfo out, size_t size, EncodeEffort effort)
{
	const char *bytes = out->data + out->len;
	int tag_offset = out->len - 1 - (bit_length(size | 1) + 6) / 7;

	/* Compressed values cannot be read in place, so a small saving is not worth having. */
	int budget = (int) (size - size / 8);
	ChunkTag tag = TAG_LZ4_PAYLOAD;
	StringInfoData compressed;

	if (!worth_compressing(bytes, (int) size, effort))
	{
		out->len += (int) size;
		return;
	}

	initStringInfo(&compressed);
	if (effort == ENCODE_SMALLEST && size >= MIN_HUFFMAN_BYTES)
		tag = try_both(&compressed, bytes, (int) size, budget);
	else
		try_lz4(&compressed, bytes, (int) size, budget);
	if (compressed.len > 0)
	{
		out->data[tag_offset] = (char) tag;
		write_varint(out, compressed.len);
		appendBinaryStringInfo(out, compressed.data, compressed.len);
	}
	else
		out->len += (int) size;
	pfree(compressed.data);
}

bool
payload_read(ChunkReader *reader, Payload *payload)
{
	int tag = read_byte(reader);
	uint64 size;
	uint64 stored_size;

	if (tag < TAG_RAW_PAYLOAD || tag > TAG_HUFFMAN_PAYLOAD || !read_varint(reader, &size) ||
		size > MAX_PAYLOAD_BYTES)
		return false;

	stored_size = size;
	if (tag != TAG_RAW_PAYLOAD && (!read_varint(reader, &stored_size) || stored_size >= size ||
								   size > stored_size * MAX_LZ4_RATIO))
		return false;

	payload->stored = read_bytes(reader, stored_size);
	payload->stored_size = stored_size;
	payload->size = size;
	payload->compressed = tag != TAG_RAW_PAYLOAD;
	payload->is_huffman = tag == TAG_HUFFMAN_PAYLOAD;
	return payload->stored != NULL;
}

bool
payload_extract(const Payload *payload, char *destination)
{
	if (payload->is_huffman)
		return huffman_decode(
			&(ChunkReader) {payload->stored, payload->stored + payload->stored_size}, destination,
			payload->size);
	if (payload->compressed)
		return LZ4_decompress_safe(payload->stored, destination, (int) payload->stored_size,
								   (int) payload->size) == (int) payload->size;
	memcpy(destination, payload->stored, payload->size);
	return true;
}
