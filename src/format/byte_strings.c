/*
 * byte_strings.c
 *	  Encodes values that are passed by reference: varlenas, and values of a fixed width.
 *
 * Repeats are removed by a dictionary. Its codes are a sequence of integers, which makes
 * constants and runs cheap with no more work here.
 *
 * The remaining values are stored "whole", so that a reader can point straight at them, unless
 * one has a 4-byte header. That would need aligning anyway, so the values are then "split" into
 * their lengths and their contents, and the reader makes new headers.
 */
#include "postgres.h"

#include "format/byte_strings.h"
#include "format/integers.h"
#include "format/payload.h"

/* The most bytes that can follow a 1-byte header. */
#define MAX_SHORT_LENGTH (VARATT_SHORT_MAX - VARHDRSZ_SHORT)

#define DICTIONARY_SLOT_BITS 12

/* A dictionary is abandoned if this many values from the start have next to no repeats. */
#define FAST_TRIAL_VALUES 32
#define SMALL_TRIAL_VALUES 128

typedef struct StringDictionary
{
	int nentries;
	Datum entries[MAX_CHUNK_ROWS];
	uint64 hashes[MAX_CHUNK_ROWS];
	uint64 codes[MAX_CHUNK_ROWS];
} StringDictionary;

static inline size_t
value_size(ColumnType type, Datum value)
{
	return type.class == COLUMN_FIXED ? type.width : VARSIZE_ANY(DatumGetPointer(value));
}

static inline uint64
load_half_word(const char *bytes)
{
	uint32 half;

	memcpy(&half, bytes, sizeof(half));
	return half;
}

/* A word that tells apart any two strings of one size, from 1 to 8 bytes. */
static inline uint64
load_short_string(const char *bytes, size_t size)
{
	if (size >= 4)
		return load_half_word(bytes) | load_half_word(bytes + size - 4) << 32;
	return (uint8) bytes[0] | (uint8) bytes[size / 2] << 8 | (uint8) bytes[size - 1] << 16;
}

static inline uint64
hash_string(const char *bytes, size_t size)
{
	uint64 hash = 0;

	if (size <= 8)
		return load_short_string(bytes, size) * HASH_MULTIPLIER;
	for (size_t offset = 0; offset + 8 < size; offset += 8)
	{
		hash = (hash ^ load_word(bytes + offset)) * HASH_MULTIPLIER;
		hash ^= hash >> 32;
	}
	return (hash ^ load_word(bytes + size - 8)) * HASH_MULTIPLIER;
}

/* "size" is that of "value". */
static pg_attribute_always_inline bool
value_equals(ColumnType type, Datum entry, Datum value, size_t size)
{
	const char *a = DatumGetPointer(entry);
	const char *b = DatumGetPointer(value);

	if (value_size(type, entry) != size)
		return false;
	if (size <= 8)
		return load_short_string(a, size) == load_short_string(b, size);
	if (size <= 16)
		return load_word(a) == load_word(b) && load_word(a + size - 8) == load_word(b + size - 8);
	return a == b || memcmp(a, b, size) == 0;
}

/* Returns false if the values repeat too little for a dictionary to pay. */
static bool
build_dictionary(StringDictionary *dictionary, ColumnType type, const Datum *values, int count,
				 EncodeEffort effort)
{
	uint16 slots[1 << DICTIONARY_SLOT_BITS]; /* an entry's index plus one, or 0 if free */
	int slot_bits = Min(bit_length(count) + 2, DICTIONARY_SLOT_BITS);
	uint64 slot_mask = (UINT64CONST(1) << slot_bits) - 1;
	int trial_values = effort == ENCODE_FAST ? FAST_TRIAL_VALUES : SMALL_TRIAL_VALUES;
	int nentries = 0;
	int code = -1;
	size_t repeated_bytes = 0;

	memset(slots, 0, sizeof(uint16) << slot_bits);
	for (int i = 0; i < count; i++)
	{
		size_t size = value_size(type, values[i]);
		uint64 hash;
		uint64 slot;

		/* A run needs no lookups. */
		if (i > 0 && value_equals(type, dictionary->entries[code], values[i], size))
		{
			repeated_bytes += size;
			dictionary->codes[i] = code;
			continue;
		}

		hash = hash_string(DatumGetPointer(values[i]), size);
		slot = hash >> (64 - slot_bits);
		while ((code = slots[slot] - 1) >= 0 &&
			   !(dictionary->hashes[code] == hash &&
				 value_equals(type, dictionary->entries[code], values[i], size)))
			slot = (slot + 1) & slot_mask;

		if (code >= 0)
			repeated_bytes += size;
		else
		{
			if (nentries == trial_values && i - nentries < trial_values / 16)
				return false;
			code = nentries++;
			dictionary->entries[code] = values[i];
			dictionary->hashes[code] = hash;
			slots[slot] = nentries;
		}
		dictionary->codes[i] = code;
	}
	dictionary->nentries = nentries;

	/* The codes must take under half of what they replace, which lz4 would have shrunk too. */
	return repeated_bytes > (size_t) count * bit_length(nentries - 1) / 4 + 4;
}

/* Copies short strings without the cost of a call. The two must not overlap. */
static inline void
copy_string(char *destination, const char *source, size_t size)
{
	if (size >= 8 && size <= 16)
	{
		memcpy(destination, source, 8);
		memcpy(destination + size - 8, source + size - 8, 8);
	}
	else
		memcpy(destination, source, size);
}

static void
write_whole(StringInfo out, ColumnType type, const Datum *values, int count, size_t total_size,
			EncodeEffort effort)
{
	char *next;

	write_byte(out, TAG_WHOLE_STRINGS);
	next = payload_begin(out, total_size);
	for (int i = 0; i < count; i++)
	{
		size_t size = value_size(type, values[i]);

		copy_string(next, DatumGetPointer(values[i]), size);
		next += size;
	}
	payload_finish(out, total_size, effort);
}

static void
write_split(StringInfo out, const Datum *values, int count, EncodeEffort effort)
{
	uint64 lengths[MAX_CHUNK_ROWS];
	uint64 is_short[MAX_CHUNK_ROWS];
	size_t total_size = 0;
	char *next;

	for (int i = 0; i < count; i++)
	{
		lengths[i] = VARSIZE_ANY_EXHDR(DatumGetPointer(values[i]));
		total_size += lengths[i];

		/* A long value has no choice of header, so it copies a neighbor's flag to save space. */
		if (lengths[i] <= MAX_SHORT_LENGTH)
			is_short[i] = VARATT_IS_SHORT(DatumGetPointer(values[i]));
		else
			is_short[i] = i == 0 || is_short[i - 1];
	}

	write_byte(out, TAG_SPLIT_STRINGS);
	integers_encode(out, lengths, count, effort);
	integers_encode(out, is_short, count, effort);
	next = payload_begin(out, total_size);
	for (int i = 0; i < count; i++)
	{
		copy_string(next, VARDATA_ANY(DatumGetPointer(values[i])), lengths[i]);
		next += lengths[i];
	}
	payload_finish(out, total_size, effort);
}

static void
write_plain(StringInfo out, ColumnType type, const Datum *values, int count, EncodeEffort effort)
{
	size_t total_size = (size_t) count * type.width;

	for (int i = 0; type.class == COLUMN_VARLENA && i < count; i++)
	{
		if (!VARATT_IS_SHORT(DatumGetPointer(values[i])))
		{
			write_split(out, values, count, effort);
			return;
		}
		total_size += VARSIZE_SHORT(DatumGetPointer(values[i]));
	}
	write_whole(out, type, values, count, total_size, effort);
}

void
byte_strings_encode(StringInfo out, ColumnType type, const Datum *values, int count,
					EncodeEffort effort)
{
	StringDictionary dictionary;

	if (count == 1 || !build_dictionary(&dictionary, type, values, count, effort))
	{
		write_plain(out, type, values, count, effort);
		return;
	}

	write_byte(out, TAG_STRING_DICTIONARY);
	write_varint(out, dictionary.nentries);
	write_plain(out, type, dictionary.entries, dictionary.nentries, effort);
	integers_encode(out, dictionary.codes, count, effort);
}

/*
 * Allocates "size" bytes and puts the payload at their end. The caller then moves each value
 * down to its place, first to last, which never overwrites one that has yet to move.
 */
static char *
extract_to_end(const Payload *payload, size_t size)
{
	char *buffer = palloc(size);

	return payload_extract(payload, buffer + size - payload->size) ? buffer : NULL;
}

static bool
decode_fixed(const Payload *payload, ColumnType type, Datum *values, Excerpt wanted)
{
	size_t stride = TYPEALIGN(type.align, type.width);
	size_t count = wanted.count;
	const char *first = payload->stored;

	if (payload->size != count * type.width)
		return false;

	if (payload->compressed || stride != type.width || (uintptr_t) first % type.align != 0)
	{
		char *buffer = extract_to_end(payload, count * stride);

		if (buffer == NULL)
			return false;
		for (size_t i = 0; stride != type.width && i < count; i++)
			memmove(buffer + i * stride, buffer + count * stride - (count - i) * type.width,
					type.width);
		first = buffer;
	}

	for (int i = wanted.first; i < wanted.end; i++)
		*values++ = PointerGetDatum(first + i * stride);
	return true;
}

static bool
decode_short_varlenas(const Payload *payload, Datum *values, Excerpt wanted)
{
	const char *bytes =
		payload->compressed ? extract_to_end(payload, payload->size) : payload->stored;
	size_t offset = 0;

	if (bytes == NULL)
		return false;
	for (int i = 0; i < wanted.end; i++)
	{
		if (offset >= payload->size || !VARATT_IS_SHORT(bytes + offset) ||
			VARATT_IS_EXTERNAL(bytes + offset))
			return false;
		if (i >= wanted.first)
			*values++ = PointerGetDatum(bytes + offset);
		offset += VARSIZE_SHORT(bytes + offset);
	}
	return wanted.end < wanted.count ? offset <= payload->size : offset == payload->size;
}

/* Returns the end of the value. */
static inline char *
make_varlena(char *next, size_t align, const char *source, size_t length, bool is_short,
			 Datum *value)
{
	if (is_short && length <= MAX_SHORT_LENGTH)
	{
		*value = PointerGetDatum(next);
		SET_VARSIZE_SHORT(next, length + VARHDRSZ_SHORT);
		next += VARHDRSZ_SHORT;
	}
	else
	{
		next += (0 - (uintptr_t) next) & (align - 1);
		*value = PointerGetDatum(next);
		SET_VARSIZE(next, length + VARHDRSZ);
		next += VARHDRSZ;
	}
	return (char *) memmove(next, source, length) + length;
}

static bool
decode_split(ChunkReader *reader, ColumnType type, Datum *values, Excerpt wanted)
{
	uint64 lengths[MAX_CHUNK_ROWS];
	uint64 is_short[MAX_CHUNK_ROWS];
	size_t align = Max(type.align, sizeof(uint32));
	Payload payload;
	size_t left;
	size_t size;
	char *next;
	const char *source;

	if (!integers_decode(reader, lengths, (Excerpt) {wanted.count, 0, wanted.end}) ||
		!integers_decode(reader, is_short, wanted) || !payload_read(reader, &payload))
		return false;

	size = payload.size + excerpt_length(wanted) * (align - 1 + VARHDRSZ);
	next = payload.compressed ? extract_to_end(&payload, size) : palloc(size);
	if (next == NULL)
		return false;
	source = payload.compressed ? next + size - payload.size : payload.stored;

	left = payload.size;
	for (int i = 0; i < wanted.end; i++)
	{
		if (lengths[i] > left)
			return false;
		if (i >= wanted.first)
			next = make_varlena(next, align, source, lengths[i], is_short[i - wanted.first] != 0,
								values++);
		source += lengths[i];
		left -= lengths[i];
	}
	return left == 0 || wanted.end < wanted.count;
}

static bool
decode_plain(ChunkReader *reader, ColumnType type, Datum *values, Excerpt wanted)
{
	Payload payload;

	if (type.class == COLUMN_VARLENA && accept_tag(reader, TAG_SPLIT_STRINGS))
		return decode_split(reader, type, values, wanted);
	if (!accept_tag(reader, TAG_WHOLE_STRINGS) || !payload_read(reader, &payload))
		return false;
	if (type.class == COLUMN_FIXED)
		return decode_fixed(&payload, type, values, wanted);
	return decode_short_varlenas(&payload, values, wanted);
}

bool
byte_strings_decode(ChunkReader *reader, ColumnType type, Datum *values, Excerpt wanted)
{
	Datum entries[MAX_CHUNK_ROWS];
	int nentries;

	if (!accept_tag(reader, TAG_STRING_DICTIONARY))
		return decode_plain(reader, type, values, wanted);

	return read_count(reader, wanted.count, &nentries) &&
		   decode_plain(reader, type, entries, excerpt_of_all(nentries)) &&
		   integers_decode_entries(reader, (uint64 *) values, wanted, (uint64 *) entries, nentries);
}
