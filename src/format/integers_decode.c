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

static bool decode_sequence(ChunkReader *reader, uint64 *values, Excerpt wanted, int depth);
static bool decode_entries(ChunkReader *reader, uint64 *values, Excerpt wanted, int depth,
						   const Dictionary *dictionary);

static bool
decode_constant(ChunkReader *reader, uint64 *values, Excerpt wanted)
{
	uint64 value;

	if (!read_signed_varint(reader, &value))
		return false;
	fill_words(values, excerpt_length(wanted), value);
	return true;
}

static pg_noinline bool
decode_patched(ChunkReader *reader, uint64 *values, Excerpt wanted, int depth)
{
	uint64 gaps[MAX_CHUNK_ROWS];
	uint64 high_bits[MAX_CHUNK_ROWS];
	int width = bitpack_decode(reader, values, wanted);
	int npatches;
	uint64 position = 0;

	if (width < 0 || width > MAX_NARROW_WIDTH || !read_count(reader, wanted.count, &npatches) ||
		!decode_sequence(reader, gaps, excerpt_of_all(npatches), depth + 1) ||
		!decode_sequence(reader, high_bits, excerpt_of_all(npatches), depth + 1))
		return false;

	for (int i = 0; i < npatches; i++)
	{
		position += gaps[i];
		if (position >= (uint64) wanted.count)
			return false;
		if (position - wanted.first < (uint64) excerpt_length(wanted))
			values[position - wanted.first] += high_bits[i] << width;
	}
	return true;
}

static pg_noinline bool
decode_deltas(ChunkReader *reader, uint64 *values, Excerpt wanted, int depth)
{
	uint64 room[MAX_CHUNK_ROWS];
	Excerpt steps = {wanted.count - 1, 0, Max(wanted.end - 1, 1)};
	uint64 *sums = wanted.first == 0 && wanted.end > 1 ? values : room;
	uint64 sum;

	if (wanted.count < 2 || !read_signed_varint(reader, &sum) ||
		!decode_sequence(reader, sums + 1, steps, depth + 1))
		return false;

	sums[0] = sum;
#pragma GCC unroll 4
	for (int i = 1; i <= steps.end; i++)
		sums[i] = sum += sums[i];
	if (sums != values)
		memcpy(values, sums + wanted.first, excerpt_length(wanted) * sizeof(uint64));
	return true;
}

static bool
decode_scaled(ChunkReader *reader, uint64 *values, Excerpt wanted, int depth)
{
	int count = excerpt_length(wanted);
	uint64 base;
	uint64 factor;

	if (!read_signed_varint(reader, &base) || !read_varint(reader, &factor) ||
		!decode_sequence(reader, values, wanted, depth + 1))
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
decode_runs(ChunkReader *reader, uint64 *values, Excerpt wanted, int depth,
			const Dictionary *dictionary)
{
	uint64 run_values[MAX_CHUNK_ROWS];
	uint64 lengths[MAX_CHUNK_ROWS];
	int nruns;
	int run_end = 0;
	int next = wanted.first;

	if (!read_count(reader, wanted.count, &nruns) ||
		!(dictionary != NULL
			  ? decode_entries(reader, run_values, excerpt_of_all(nruns), depth + 1, dictionary)
			  : decode_sequence(reader, run_values, excerpt_of_all(nruns), depth + 1)) ||
		!decode_sequence(reader, lengths, excerpt_of_all(nruns), depth + 1))
		return false;

	for (int run = 0; run < nruns; run++)
	{
		uint64 value = run_values[run];
		int length;

		if (lengths[run] > (uint64) (wanted.count - run_end))
			return false;
		run_end += (int) lengths[run];
		length = Min(run_end, wanted.end) - next;
		if (length <= 0)
			continue;

		if (length <= RUN_FILL_VALUES && wanted.end - next >= RUN_FILL_VALUES)
		{
			for (int i = 0; i < RUN_FILL_VALUES; i++)
				values[i] = value;
		}
		else
			fill_words(values, length, value);
		values += length;
		next += length;
	}
	return run_end == wanted.count;
}

static bool
decode_entries(ChunkReader *reader, uint64 *values, Excerpt wanted, int depth,
			   const Dictionary *dictionary)
{
	const uint64 *entries = dictionary->entries;
	uint64 nentries = dictionary->nentries;
	int count = excerpt_length(wanted);

	if (depth > MAX_INTEGER_DEPTH)
		return false;

	/* Repeated codes are looked up once. */
	if (accept_tag(reader, TAG_ZERO))
	{
		fill_words(values, count, entries[0]);
		return true;
	}
	if (accept_tag(reader, TAG_RUNS))
		return decode_runs(reader, values, wanted, depth, dictionary);

	if (!decode_sequence(reader, values, wanted, depth))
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
decode_dictionary(ChunkReader *reader, uint64 *values, Excerpt wanted, int depth)
{
	uint64 entries[MAX_CHUNK_ROWS];
	Dictionary dictionary = {.entries = entries};

	return read_count(reader, wanted.count, &dictionary.nentries) &&
		   decode_sequence(reader, entries, excerpt_of_all(dictionary.nentries), depth + 1) &&
		   decode_entries(reader, values, wanted, depth + 1, &dictionary);
}

static bool
decode_sequence(ChunkReader *reader, uint64 *values, Excerpt wanted, int depth)
{
	if (depth > MAX_INTEGER_DEPTH)
		return false;

	switch (read_byte(reader))
	{
		case TAG_ZERO:
			fill_words(values, excerpt_length(wanted), 0);
			return true;
		case TAG_CONSTANT:
			return decode_constant(reader, values, wanted);
		case TAG_PACKED:
			return bitpack_decode(reader, values, wanted) >= 0;
		case TAG_PATCHED:
			return decode_patched(reader, values, wanted, depth);
		case TAG_DELTA:
			return decode_deltas(reader, values, wanted, depth);
		case TAG_SCALED:
			return decode_scaled(reader, values, wanted, depth);
		case TAG_RUNS:
			return decode_runs(reader, values, wanted, depth, NULL);
		case TAG_DICTIONARY:
			return decode_dictionary(reader, values, wanted, depth);
		default:
			return false;
	}
}

bool
integers_decode(ChunkReader *reader, uint64 *values, Excerpt wanted)
{
	return decode_sequence(reader, values, wanted, 0);
}

bool
integers_decode_entries(ChunkReader *reader, uint64 *values, Excerpt wanted, const uint64 *entries,
						int nentries)
{
	Dictionary dictionary = {.entries = entries, .nentries = nentries};

	return decode_entries(reader, values, wanted, 0, &dictionary);
}
