/*
 * integers_decode.c
 *	  Reads a sequence of integers, trusting nothing in the input.
 *
 * The functions with arrays on the stack are not inlined, so that a level of nesting pays only
 * for the arrays that it uses.
 */
#include "postgres.h"

#include "format/bitpack.h"
#include "format/integers.h"

/* A run is filled this many values at a time, so that short runs take no unpredictable branch. */
#define RUN_FILL_VALUES 8

typedef struct Dictionary
{
	const uint64 *entries;
	int nentries;
} Dictionary;

static bool decode_sequence(ChunkReader *reader, uint64 *values, int count, int depth);
static bool decode_entries(ChunkReader *reader, uint64 *values, int count, int depth,
						   const Dictionary *dictionary);

static bool
decode_constant(ChunkReader *reader, uint64 *values, int count)
{
	uint64 value;

	if (!read_signed_varint(reader, &value))
		return false;
	fill_words(values, count, value);
	return true;
}

static pg_noinline bool
decode_patched(ChunkReader *reader, uint64 *values, int count, int depth)
{
	uint64 gaps[MAX_CHUNK_ROWS];
	uint64 high_bits[MAX_CHUNK_ROWS];
	int width = bitpack_decode(reader, values, count);
	int npatches;
	uint64 position = 0;

	if (width < 0 || width > MAX_NARROW_WIDTH || !read_count(reader, count, &npatches) ||
		!decode_sequence(reader, gaps, npatches, depth + 1) ||
		!decode_sequence(reader, high_bits, npatches, depth + 1))
		return false;

	for (int i = 0; i < npatches; i++)
	{
		position += gaps[i];
		if (position >= (uint64) count)
			return false;
		values[position] += high_bits[i] << width;
	}
	return true;
}

static bool
decode_deltas(ChunkReader *reader, uint64 *values, int count, int depth)
{
	uint64 sum;

	if (count < 2 || !read_signed_varint(reader, &sum) ||
		!decode_sequence(reader, values + 1, count - 1, depth + 1))
		return false;

	*values++ = sum;
	for (count--; count >= 4; count -= 4, values += 4)
	{
		values[0] = sum += values[0];
		values[1] = sum += values[1];
		values[2] = sum += values[2];
		values[3] = sum += values[3];
	}
	for (int i = 0; i < count; i++)
		values[i] = sum += values[i];
	return true;
}

static bool
decode_scaled(ChunkReader *reader, uint64 *values, int count, int depth)
{
	uint64 base;
	uint64 factor;

	if (!read_signed_varint(reader, &base) || !read_varint(reader, &factor) ||
		!decode_sequence(reader, values, count, depth + 1))
		return false;

	for (; count >= 4; count -= 4, values += 4)
	{
		values[0] = base + values[0] * factor;
		values[1] = base + values[1] * factor;
		values[2] = base + values[2] * factor;
		values[3] = base + values[3] * factor;
	}
	for (int i = 0; i < count; i++)
		values[i] = base + values[i] * factor;
	return true;
}

/* "dictionary" is NULL unless the runs are of dictionary codes. */
static pg_noinline bool
decode_runs(ChunkReader *reader, uint64 *values, int count, int depth, const Dictionary *dictionary)
{
	uint64 run_values[MAX_CHUNK_ROWS];
	uint64 lengths[MAX_CHUNK_ROWS];
	int nruns;
	uint64 left = count;

	if (!read_count(reader, count, &nruns) ||
		!(dictionary != NULL ? decode_entries(reader, run_values, nruns, depth + 1, dictionary)
							 : decode_sequence(reader, run_values, nruns, depth + 1)) ||
		!decode_sequence(reader, lengths, nruns, depth + 1))
		return false;

	for (int run = 0; run < nruns; run++)
	{
		uint64 length = lengths[run];
		uint64 value = run_values[run];

		if (length > left)
			return false;
		if (length <= RUN_FILL_VALUES && left >= RUN_FILL_VALUES)
		{
			for (int i = 0; i < RUN_FILL_VALUES; i++)
				values[i] = value;
		}
		else
			fill_words(values, (int) length, value);
		values += length;
		left -= length;
	}
	return left == 0;
}

static bool
decode_entries(ChunkReader *reader, uint64 *values, int count, int depth,
			   const Dictionary *dictionary)
{
	const uint64 *entries = dictionary->entries;
	uint64 nentries = dictionary->nentries;

	if (depth > MAX_INTEGER_DEPTH)
		return false;

	/* Repeated codes are looked up once. */
	if (accept_tag(reader, TAG_ZERO))
	{
		fill_words(values, count, entries[0]);
		return true;
	}
	if (accept_tag(reader, TAG_RUNS))
		return decode_runs(reader, values, count, depth, dictionary);

	if (!decode_sequence(reader, values, count, depth))
		return false;
	for (int i = 0; i < count; i++)
	{
		if (values[i] >= nentries)
			return false;
		values[i] = entries[values[i]];
	}
	return true;
}

static pg_noinline bool
decode_dictionary(ChunkReader *reader, uint64 *values, int count, int depth)
{
	uint64 entries[MAX_CHUNK_ROWS];
	Dictionary dictionary = {.entries = entries};

	return read_count(reader, count, &dictionary.nentries) &&
		   decode_sequence(reader, entries, dictionary.nentries, depth + 1) &&
		   decode_entries(reader, values, count, depth + 1, &dictionary);
}

static bool
decode_sequence(ChunkReader *reader, uint64 *values, int count, int depth)
{
	if (depth > MAX_INTEGER_DEPTH)
		return false;

	switch (read_byte(reader))
	{
		case TAG_ZERO:
			fill_words(values, count, 0);
			return true;
		case TAG_CONSTANT:
			return decode_constant(reader, values, count);
		case TAG_PACKED:
			return bitpack_decode(reader, values, count) >= 0;
		case TAG_PATCHED:
			return decode_patched(reader, values, count, depth);
		case TAG_DELTA:
			return decode_deltas(reader, values, count, depth);
		case TAG_SCALED:
			return decode_scaled(reader, values, count, depth);
		case TAG_RUNS:
			return decode_runs(reader, values, count, depth, NULL);
		case TAG_DICTIONARY:
			return decode_dictionary(reader, values, count, depth);
		default:
			return false;
	}
}

bool
integers_decode(ChunkReader *reader, uint64 *values, int count)
{
	return decode_sequence(reader, values, count, 0);
}

bool
integers_decode_entries(ChunkReader *reader, uint64 *values, int count, const uint64 *entries,
						int nentries)
{
	Dictionary dictionary = {.entries = entries, .nentries = nentries};

	return decode_entries(reader, values, count, 0, &dictionary);
}
