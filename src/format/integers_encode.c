/*
 * integers_encode.c
 *	  Chooses an encoding for a sequence of integers, and writes it.
 *
 * Most encodings turn the sequence into simpler ones, which are encoded in turn. The choice at
 * each level rests on estimates, since trying every combination would be far too slow.
 */
#include "postgres.h"

#include "format/bitpack.h"
#include "format/frame.h"
#include "format/integers.h"

/* Shorter sequences cannot repay the headers of anything but plain bit-packing. */
#define MIN_NESTING_VALUES 8

/* The rough size of the headers that one more nested sequence brings. */
#define NESTING_BITS 40

/* Runs of this average length are taken without a contest: they are small and decode fastest. */
#define LONG_RUN_VALUES 16

/* A sequence that packs smaller than this is not worth sampling for outliers. */
#define MIN_PATCHING_BITS 256

#define MIN_SAMPLES 24
#define MAX_SAMPLES 64
#define MAX_DICTIONARY_BITS 8
#define DICTIONARY_SLOT_BITS (MAX_DICTIONARY_BITS + 3)

typedef struct Sequence
{
	const uint64 *values;
	int count;
	EncodeEffort effort;
	int depth;

	Bounds bounds;
	Bounds delta_bounds;
	int nruns;
} Sequence;

/*
 * Divides by multiplying. The odd part of the divisor has an inverse modulo 2^64, which maps its
 * multiples to their quotients, and so must map every other number above "max_quotient".
 */
typedef struct ExactDivisor
{
	uint64 divisor;
	uint64 inverse;
	uint64 max_quotient;
	int shift;
} ExactDivisor;

static void encode_sequence(StringInfo out, const uint64 *values, int count, EncodeEffort effort,
							int depth);

static void
encode_nested(StringInfo out, const Sequence *parent, const uint64 *values, int count)
{
	encode_sequence(out, values, count, parent->effort, parent->depth + 1);
}

static bool
is_constant(const uint64 *values, int count)
{
	return count == 1 || (values[0] == values[count - 1] &&
						  memcmp(values, values + 1, (count - 1) * sizeof(uint64)) == 0);
}

/* Needs two values or more. */
static void
measure(Sequence *sequence)
{
	const uint64 *values = sequence->values;
	int count = sequence->count;
	Bounds bounds = {(int64) values[0], (int64) values[0]};
	Bounds delta_bounds = {PG_INT64_MAX, PG_INT64_MIN};
	int nruns = 1;

	for (int i = 1; i < count; i++)
	{
		int64 value = (int64) values[i];
		int64 delta = (int64) (values[i] - values[i - 1]);

		bounds.min = Min(bounds.min, value);
		bounds.max = Max(bounds.max, value);
		delta_bounds.min = Min(delta_bounds.min, delta);
		delta_bounds.max = Max(delta_bounds.max, delta);
		nruns += delta != 0;
	}
	sequence->bounds = bounds;
	sequence->delta_bounds = delta_bounds;
	sequence->nruns = nruns;
}

static void
write_packed(StringInfo out, const Sequence *sequence, Frame frame)
{
	write_byte(out, TAG_PACKED);
	bitpack_encode(out, sequence->values, sequence->count, frame.base, frame.width);
}

/* The frame must be at most MAX_NARROW_WIDTH wide. */
static pg_noinline void
write_patched(StringInfo out, const Sequence *sequence, Frame frame)
{
	const uint64 *values = sequence->values;
	int count = sequence->count;
	uint64 positions[MAX_CHUNK_ROWS];
	uint64 high_bits[MAX_CHUNK_ROWS];
	uint64 frame_size = UINT64CONST(1) << frame.width;
	int npatches = 0;

	for (int i = 0; i < count; i++)
	{
		positions[npatches] = i;
		npatches += values[i] - frame.base >= frame_size;
	}
	if (npatches == 0)
	{
		write_packed(out, sequence, frame);
		return;
	}
	for (int i = 0; i < npatches; i++)
		high_bits[i] = (uint64) ((int64) (values[positions[i]] - frame.base) >> frame.width);
	for (int i = npatches - 1; i > 0; i--)
		positions[i] -= positions[i - 1];

	write_byte(out, TAG_PATCHED);
	bitpack_encode(out, values, count, frame.base, frame.width);
	write_varint(out, npatches);
	encode_nested(out, sequence, positions, npatches);
	encode_nested(out, sequence, high_bits, npatches);
}

static pg_noinline void
write_deltas(StringInfo out, const Sequence *sequence)
{
	const uint64 *values = sequence->values;
	int count = sequence->count;
	uint64 deltas[MAX_CHUNK_ROWS];

	for (int i = 1; i < count; i++)
		deltas[i - 1] = values[i] - values[i - 1];

	write_byte(out, TAG_DELTA);
	write_signed_varint(out, values[0]);
	encode_nested(out, sequence, deltas, count - 1);
}

static pg_noinline void
write_runs(StringInfo out, const Sequence *sequence)
{
	const uint64 *values = sequence->values;
	int count = sequence->count;
	uint64 run_values[MAX_CHUNK_ROWS];
	uint64 lengths[MAX_CHUNK_ROWS];
	int last = 0;

	/* Noting where each run ends, and subtracting afterwards, keeps branches out of the loop. */
	for (int i = 1; i < count; i++)
	{
		lengths[last] = i;
		last += values[i] != values[i - 1];
	}
	lengths[last] = count;
	for (int run = last; run >= 0; run--)
	{
		run_values[run] = values[lengths[run] - 1];
		if (run > 0)
			lengths[run] -= lengths[run - 1];
	}

	write_byte(out, TAG_RUNS);
	write_varint(out, last + 1);
	encode_nested(out, sequence, run_values, last + 1);
	encode_nested(out, sequence, lengths, last + 1);
}

static ExactDivisor
exact_divisor(uint64 divisor)
{
	int shift = pg_rightmost_one_pos64(divisor);
	uint64 odd = divisor >> shift;
	uint64 inverse = odd;

	/* An odd number is its own inverse in 3 bits, and each step of Newton's method doubles that. */
	for (int bits = 3; bits < 64; bits *= 2)
		inverse *= 2 - odd * inverse;
	return (ExactDivisor) {divisor, inverse, PG_UINT64_MAX / divisor, shift};
}

/* Rotates rather than shifts, so that a remainder in the low bits makes the result too large. */
static inline uint64
exact_quotient(uint64 dividend, ExactDivisor divisor)
{
	uint64 product = dividend * divisor.inverse;

	return (product >> divisor.shift) | (product << (-divisor.shift & 63));
}

static uint64
greatest_common_divisor(uint64 a, uint64 b)
{
	while (b != 0)
	{
		uint64 remainder = a % b;

		a = b;
		b = remainder;
	}
	return a;
}

/* Writes nothing unless all the values' distances from the least have a common divisor. */
static pg_noinline bool
try_scaled(StringInfo out, const Sequence *sequence)
{
	const uint64 *values = sequence->values;
	int count = sequence->count;
	uint64 base = (uint64) sequence->bounds.min;
	ExactDivisor divisor = exact_divisor(bounds_range(sequence->bounds));
	uint64 quotients[MAX_CHUNK_ROWS];
	int nstale = 0;

	/* Quotients found before the divisor last shrank are stale, and are redone afterwards. */
	for (int i = 0; i < count; i++)
	{
		quotients[i] = exact_quotient(values[i] - base, divisor);
		if (unlikely(quotients[i] > divisor.max_quotient))
		{
			divisor = exact_divisor(greatest_common_divisor(divisor.divisor, values[i] - base));
			if (divisor.divisor == 1)
				return false;
			nstale = i + 1;
		}
	}
	if (count * (bit_length(divisor.divisor) - 1) <= NESTING_BITS)
		return false;
	for (int i = 0; i < nstale; i++)
		quotients[i] = exact_quotient(values[i] - base, divisor);

	write_byte(out, TAG_SCALED);
	write_signed_varint(out, base);
	write_varint(out, divisor.divisor);
	encode_nested(out, sequence, quotients, count);
	return true;
}

/* The most entries that a dictionary can have and still take less than "budget_bits". */
static int
affordable_entries(const Sequence *sequence, int budget_bits)
{
	int entry_bits = bit_length(bounds_range(sequence->bounds));
	int best = 0;

	/* Codes of one bit are of no use: two distinct values would have been scaled. */
	for (int code_bits = 2; code_bits <= MAX_DICTIONARY_BITS; code_bits++)
	{
		int spare_bits = budget_bits - 2 * NESTING_BITS - sequence->count * code_bits;
		int nentries = Min(spare_bits / entry_bits, 1 << code_bits);

		if (nentries <= best)
			break;
		best = nentries;
	}
	return best;
}

/* Writes nothing unless a dictionary is expected to take less than "budget_bits". */
static pg_noinline bool
try_dictionary(StringInfo out, const Sequence *sequence, int budget_bits)
{
	uint16 slots[1 << DICTIONARY_SLOT_BITS]; /* an entry's index plus one, or 0 if free */
	uint64 entries[1 << MAX_DICTIONARY_BITS];
	uint64 codes[MAX_CHUNK_ROWS];
	int max_entries = affordable_entries(sequence, budget_bits);
	int nentries = 0;

	if (max_entries == 0)
		return false;

	memset(slots, 0, sizeof(slots));
	for (int i = 0; i < sequence->count; i++)
	{
		uint64 value = sequence->values[i];
		uint64 slot = (value * HASH_MULTIPLIER) >> (64 - DICTIONARY_SLOT_BITS);

		while (slots[slot] != 0 && entries[slots[slot] - 1] != value)
			slot = (slot + 1) % lengthof(slots);
		if (slots[slot] == 0)
		{
			if (nentries == max_entries)
				return false;
			entries[nentries++] = value;
			slots[slot] = nentries;
		}
		codes[i] = slots[slot] - 1;
	}

	write_byte(out, TAG_DICTIONARY);
	write_varint(out, nentries);
	encode_nested(out, sequence, entries, nentries);
	encode_nested(out, sequence, codes, sequence->count);
	return true;
}

/* Finds the best frames for the values themselves, and for the steps between them. */
static pg_noinline void
choose_frames(const Sequence *sequence, Frame *frame, Frame *delta_frame)
{
	const uint64 *values = sequence->values;
	int ndeltas = sequence->count - 1;
	int nsamples = Min(ndeltas, Min(Max(ndeltas / 8, MIN_SAMPLES), MAX_SAMPLES));
	uint64 sample[MAX_SAMPLES];
	uint64 delta_sample[MAX_SAMPLES];

	*frame = frame_covering(sequence->bounds, sequence->count);
	*delta_frame = frame_covering(sequence->delta_bounds, ndeltas);
	if (sequence->effort == ENCODE_FAST || frame->cost_bits < MIN_PATCHING_BITS)
		return;

	for (int i = 0; i < nsamples; i++)
	{
		int position = nsamples == ndeltas ? i : sample_position(i, ndeltas);

		sample[i] = values[position];
		delta_sample[i] = values[position + 1] - values[position];
	}
	*frame = frame_from_sample(sequence->bounds, sequence->count, sample, nsamples);
	*delta_frame = frame_from_sample(sequence->delta_bounds, ndeltas, delta_sample, nsamples);
}

static int
runs_cost_bits(const Sequence *sequence)
{
	uint64 range = Min(bounds_range(sequence->bounds), bounds_range(sequence->delta_bounds));
	int length_bits = bit_length(sequence->count / sequence->nruns) + 2;

	return sequence->nruns * (bit_length(range) + length_bits) + 2 * NESTING_BITS;
}

/* Writes nothing if plain bit-packing, in the frame "covering", looks best. */
static bool
try_nesting(StringInfo out, const Sequence *sequence, Frame covering)
{
	Frame frame;
	Frame delta_frame;
	int delta_bits;
	int runs_bits;
	int best_bits;

	if (sequence->count < MIN_NESTING_VALUES || sequence->depth == MAX_INTEGER_DEPTH)
		return false;
	if (sequence->nruns * LONG_RUN_VALUES <= sequence->count)
	{
		write_runs(out, sequence);
		return true;
	}
	if (bounds_range(sequence->delta_bounds) == 0)
	{
		write_deltas(out, sequence);
		return true;
	}
	if (try_scaled(out, sequence))
		return true;

	choose_frames(sequence, &frame, &delta_frame);

	/* Deltas take one more pass to decode, so they must save a quarter of a bit on each value. */
	delta_bits = delta_frame.cost_bits + NESTING_BITS + sequence->count / 4;
	runs_bits = runs_cost_bits(sequence);
	best_bits = Min(frame.cost_bits, Min(delta_bits, runs_bits));

	if (sequence->effort != ENCODE_FAST && try_dictionary(out, sequence, best_bits))
		return true;
	if (best_bits == runs_bits)
		write_runs(out, sequence);
	else if (best_bits == delta_bits)
		write_deltas(out, sequence);
	else if (frame.width < covering.width)
		write_patched(out, sequence, frame);
	else
		return false;
	return true;
}

static void
encode_sequence(StringInfo out, const uint64 *values, int count, EncodeEffort effort, int depth)
{
	Sequence sequence = {.values = values, .count = count, .effort = effort, .depth = depth};
	int start = out->len;
	Frame covering;

	if (is_constant(values, count))
	{
		write_byte(out, values[0] == 0 ? TAG_ZERO : TAG_CONSTANT);
		if (values[0] != 0)
			write_signed_varint(out, values[0]);
		return;
	}

	measure(&sequence);
	covering = frame_covering(sequence.bounds, count);
	if (try_nesting(out, &sequence, covering))
	{
		int header_size = 3 + bit_length(Min(covering.base, 0 - covering.base)) / 7;

		/* Estimates can be wrong, but the result is never worse than plain bit-packing. */
		if (out->len - start < header_size + bitpack_size(count, covering.width))
			return;
		out->len = start;
	}
	write_packed(out, &sequence, covering);
}

void
integers_encode(StringInfo out, const uint64 *values, int count, EncodeEffort effort)
{
	encode_sequence(out, values, count, effort, 0);
}
