/*
 * chunk.h
 *	  What the column encodings share: their tags, and reading and writing a chunk's bytes.
 *
 * docs/encodings.md describes the format.
 */
#ifndef WIDECOL_CHUNK_H
#define WIDECOL_CHUNK_H

#include "lib/stringinfo.h"
#include "port/pg_bitutils.h"

#if defined(WORDS_BIGENDIAN) || SIZEOF_VOID_P != 8
#error "column chunks need a little-endian 64-bit machine"
#endif

/* Compiles a function twice. The loader picks the one with AVX2 and BMI2 if they are there. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

#define MAX_VARINT_BYTES 10
#define CACHE_LINE_BYTES 64

/* 2^64 over the golden ratio. The high bits of a product with it are well mixed. */
#define HASH_MULTIPLIER UINT64CONST(0x9E3779B97F4A7C15)

/* The first byte of each part of a chunk. These numbers are stored on disk. */
typedef enum ChunkTag
{
	TAG_ZERO = 0,
	TAG_CONSTANT = 1,
	TAG_PACKED = 2,
	TAG_PATCHED = 3,
	TAG_DELTA = 4,
	TAG_SCALED = 5,
	TAG_RUNS = 6,
	TAG_DICTIONARY = 7,

	TAG_DECIMAL = 16,
	TAG_NEAR_DECIMAL = 17,

	TAG_WHOLE_STRINGS = 32,
	TAG_SPLIT_STRINGS = 33,
	TAG_STRING_DICTIONARY = 34,

	TAG_RAW_PAYLOAD = 48,
	TAG_LZ4_PAYLOAD = 49,
	TAG_HUFFMAN_PAYLOAD = 50,

	TAG_ALL_NULL = 64,
	TAG_SOME_NULL = 65,
	TAG_MOSTLY_NULL = 66
} ChunkTag;

/* The bytes of a chunk that are still unread. No read_ function goes past "end". */
typedef struct ChunkReader
{
	const char *next;
	const char *end;
} ChunkReader;

static inline int
bit_length(uint64 value)
{
	return pg_leftmost_one_pos64(value | 1) + (value != 0);
}

static inline uint64
load_word(const char *bytes)
{
	uint64 word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* So that the cache misses of a search among them overlap. */
static inline void
prefetch_bytes(const char *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += CACHE_LINE_BYTES)
		__builtin_prefetch(bytes + at);
}

/*
 * The position of the nth sample among "count" values. Stepping by the golden ratio spreads any
 * number of samples evenly and, unlike a fixed stride, does not fall in with periodic data.
 */
static inline int
sample_position(int nth, int count)
{
	return (int) (((uint64) ((uint32) nth * 0x9E3779B9U) * (uint64) count) >> 32);
}

/* Makes room for "size" more bytes and returns where they go. The caller advances out->len. */
static inline char *
reserve_bytes(StringInfo out, int size)
{
	if (unlikely(out->maxlen - out->len <= size))
		enlargeStringInfo(out, size);
	return out->data + out->len;
}

static inline void
write_byte(StringInfo out, int byte)
{
	*reserve_bytes(out, 1) = (char) byte;
	out->len++;
}

static inline void
write_varint(StringInfo out, uint64 value)
{
	char *bytes = reserve_bytes(out, MAX_VARINT_BYTES);
	int size = 0;

	for (; value >= 0x80; value >>= 7)
		bytes[size++] = (char) (value | 0x80);
	bytes[size++] = (char) value;
	out->len += size;
}

/* Moves the sign to the lowest bit, so that small negative numbers are short too. */
static inline void
write_signed_varint(StringInfo out, uint64 value)
{
	write_varint(out, (value << 1) ^ (0 - (value >> 63)));
}

/* Returns NULL if fewer than "size" bytes are left. */
static inline const char *
read_bytes(ChunkReader *reader, uint64 size)
{
	const char *bytes = reader->next;

	if (size > (uint64) (reader->end - bytes))
		return NULL;
	reader->next += size;
	return bytes;
}

/* Returns -1 at the end of the chunk. */
static inline int
read_byte(ChunkReader *reader)
{
	return reader->next < reader->end ? (uint8) *reader->next++ : -1;
}

/* Consumes the next byte only if it is "tag". */
static inline bool
accept_tag(ChunkReader *reader, ChunkTag tag)
{
	if (reader->next == reader->end || (uint8) *reader->next != tag)
		return false;
	reader->next++;
	return true;
}

static inline bool
read_varint(ChunkReader *reader, uint64 *value)
{
	uint64 result = 0;

	for (int shift = 0; shift < 64 && reader->next < reader->end; shift += 7)
	{
		uint8 byte = (uint8) *reader->next++;

		result |= (uint64) (byte & 0x7F) << shift;
		if (byte < 0x80)
		{
			*value = result;
			return true;
		}
	}
	return false;
}

static inline bool
read_signed_varint(ChunkReader *reader, uint64 *value)
{
	if (!read_varint(reader, value))
		return false;
	*value = (*value >> 1) ^ (0 - (*value & 1));
	return true;
}

/* Reads a varint that must be between 1 and "limit". */
static inline bool
read_count(ChunkReader *reader, int limit, int *count)
{
	uint64 value;

	if (!read_varint(reader, &value) || value < 1 || value > (uint64) limit)
		return false;
	*count = (int) value;
	return true;
}

#endif
