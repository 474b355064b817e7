/*
 * floats.c
 *	  Encodes floating-point numbers as decimals where they are, or nearly are, short decimals.
 *
 * A value is stored as an integer, its "digits", to be divided by a power of ten that the whole
 * chunk shares. The idea is from "ALP: Adaptive Lossless floating-Point Compression" (Afroozeh,
 * Kuffo and Boncz, SIGMOD 2024). Here there is no list of exceptions. Each value instead has a
 * correction, which is added to the bits of the quotient: 0 for a true decimal, 1 or so for the
 * result of arithmetic such as 51.846000000000004, and whatever it takes for NaN or -0.
 *
 * Decoding relies only on IEEE 754 rounding a division to nearest, so it is the same everywhere.
 */
#include "postgres.h"

#include <math.h>

#include "format/floats.h"
#include "format/integers.h"

/* The greatest power of ten that a double holds exactly. */
#define MAX_SCALE 22
#define NO_SCALE (-1)

/*
 * Doubles near 1.5 * 2^52 are 1 apart. Adding it rounds a number below MAX_DIGITS to an integer,
 * which appears in the low bits of the sum. Unlike a cast, this vectorizes on any processor.
 */
#define INTEGER_BIAS 0x1.8p52
#define MAX_DIGITS 0x1p50

#define FAST_SAMPLES 8
#define SMALL_SAMPLES 32

static const double powers_of_ten[MAX_SCALE + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
													1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
													1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static inline uint64
double_to_bits(double number)
{
	uint64 bits;

	memcpy(&bits, &number, sizeof(bits));
	return bits;
}

static inline double
bits_to_double(uint64 bits)
{
	double number;

	memcpy(&number, &bits, sizeof(number));
	return number;
}

static inline double
value_to_double(uint64 value, ColumnClass class)
{
	return class == COLUMN_FLOAT4 ? DatumGetFloat4((Datum) value) : bits_to_double(value);
}

/* Returns "fallback" if the value is too large or not a number. */
static inline uint64
value_to_digits(uint64 value, ColumnClass class, double power, uint64 fallback)
{
	double scaled = value_to_double(value, class) * power;

	if (unlikely(!(fabs(scaled) < MAX_DIGITS)))
		return fallback;
	return double_to_bits(scaled + INTEGER_BIAS) - double_to_bits(INTEGER_BIAS);
}

static inline uint64
digits_to_value(uint64 digits, ColumnClass class, double power)
{
	double number = (bits_to_double(digits + double_to_bits(INTEGER_BIAS)) - INTEGER_BIAS) / power;

	return class == COLUMN_FLOAT4 ? (uint64) Float4GetDatum((float4) number)
								  : double_to_bits(number);
}

/* The fewest decimal places that give "value" but for rounding errors, or NO_SCALE. */
static int
least_scale(uint64 value, ColumnClass class)
{
	/* Digits that use nearly all the type's precision would match any value, and save nothing. */
	double max_digits = class == COLUMN_FLOAT4 ? 0x1p21 : 0x1p46;
	uint64 tolerance_ulps = class == COLUMN_FLOAT4 ? 1 : 16;
	double magnitude = fabs(value_to_double(value, class));

	for (int scale = 0; scale <= MAX_SCALE && magnitude * powers_of_ten[scale] < max_digits;
		 scale++)
	{
		double power = powers_of_ten[scale];
		uint64 correction =
			value - digits_to_value(value_to_digits(value, class, power, 0), class, power);

		if (correction + tolerance_ulps <= 2 * tolerance_ulps)
			return scale;
	}
	return NO_SCALE;
}

/* The number of decimal places that makes a sample smallest, or NO_SCALE if none helps. */
static int
choose_scale(ColumnClass class, const uint64 *values, int count, EncodeEffort effort)
{
	int nsamples = Min(count, effort == ENCODE_FAST ? FAST_SAMPLES : SMALL_SAMPLES);
	int miss_bits = class == COLUMN_FLOAT4 ? 32 : 64;
	uint8 samples_at_scale[MAX_SCALE + 1] = {0};
	int greatest_scale = NO_SCALE;
	int misses = nsamples;
	int best_scale = NO_SCALE;
	int best_bits = PG_INT32_MAX;

	for (int i = 0; i < nsamples; i++)
	{
		int position = i * count / nsamples;
		int last = (i + 1) * count / nsamples - 1;
		int scale;

		/* Zero fits any scale, so in a sparse column it is the other values that count. */
		while (position < last && values[position] == 0)
			position++;
		scale = least_scale(values[position], class);
		if (scale != NO_SCALE)
			samples_at_scale[scale]++;
		greatest_scale = Max(greatest_scale, scale);
	}

	for (int scale = 0; scale <= greatest_scale; scale++)
	{
		int bits;

		/* Each decimal place costs every value about 10/3 bits. */
		misses -= samples_at_scale[scale];
		bits = nsamples * scale * 10 / 3 + misses * miss_bits;
		if (bits < best_bits && misses <= nsamples / 4)
		{
			best_scale = scale;
			best_bits = bits;
		}
	}
	return best_scale;
}

/* Returns whether any correction is not zero. Inlined to make "class" a constant. */
static pg_attribute_always_inline bool
split_decimals(ColumnClass class, const uint64 *values, int count, double power, uint64 *digits,
			   uint64 *corrections)
{
	uint64 current = 0;
	uint64 any_correction = 0;

	for (int i = 0; i < count; i++)
	{
		/* A value with no digits repeats those before it, which disturbs the sequence least. */
		current = value_to_digits(values[i], class, power, current);
		digits[i] = current;
		corrections[i] = values[i] - digits_to_value(current, class, power);
		any_correction |= corrections[i];
	}
	return any_correction != 0;
}

/* Returns whether the values needed corrections. */
static bool
write_decimals(StringInfo out, ColumnClass class, const uint64 *values, int count, int scale,
			   EncodeEffort effort)
{
	uint64 digits[MAX_CHUNK_ROWS];
	uint64 corrections[MAX_CHUNK_ROWS];
	double power = powers_of_ten[scale];
	bool corrected = class == COLUMN_FLOAT4
						 ? split_decimals(COLUMN_FLOAT4, values, count, power, digits, corrections)
						 : split_decimals(COLUMN_FLOAT8, values, count, power, digits, corrections);

	write_byte(out, corrected ? TAG_NEAR_DECIMAL : TAG_DECIMAL);
	write_byte(out, scale);
	integers_encode(out, digits, count, effort);
	if (corrected)
		integers_encode(out, corrections, count, effort);
	return corrected;
}

void
floats_encode(StringInfo out, ColumnClass class, const uint64 *values, int count,
			  EncodeEffort effort)
{
	int start = out->len;
	int plain_size = count * (class == COLUMN_FLOAT4 ? 4 : 8);
	int scale = choose_scale(class, values, count, effort);

	if (scale != NO_SCALE)
	{
		/* A sample can mislead, and digits with large corrections outgrow the values. */
		if (!write_decimals(out, class, values, count, scale, effort) ||
			out->len - start <= plain_size)
			return;
		out->len = start;
	}
	integers_encode(out, values, count, effort);
}

/* Division is the slow step, and compilers do several in one instruction. */
FOR_EACH_PROCESSOR static void
join_decimals(ColumnClass class, uint64 *values, int count, double power)
{
	if (class == COLUMN_FLOAT4)
		for (int i = 0; i < count; i++)
			values[i] = digits_to_value(values[i], COLUMN_FLOAT4, power);
	else
		for (int i = 0; i < count; i++)
			values[i] = digits_to_value(values[i], COLUMN_FLOAT8, power);
}

static bool
decode_decimals(ChunkReader *reader, ColumnClass class, uint64 *values, Excerpt wanted)
{
	int scale = read_byte(reader);

	if (scale < 0 || scale > MAX_SCALE || !integers_decode(reader, values, wanted))
		return false;
	join_decimals(class, values, excerpt_length(wanted), powers_of_ten[scale]);
	return true;
}

static bool
apply_corrections(ChunkReader *reader, uint64 *values, Excerpt wanted)
{
	uint64 corrections[MAX_CHUNK_ROWS];

	if (!integers_decode(reader, corrections, wanted))
		return false;
	for (int i = 0; i < excerpt_length(wanted); i++)
		values[i] += corrections[i];
	return true;
}

bool
floats_decode(ChunkReader *reader, ColumnClass class, uint64 *values, Excerpt wanted)
{
	if (accept_tag(reader, TAG_DECIMAL))
		return decode_decimals(reader, class, values, wanted);
	if (accept_tag(reader, TAG_NEAR_DECIMAL))
		return decode_decimals(reader, class, values, wanted) &&
			   apply_corrections(reader, values, wanted);
	return integers_decode(reader, values, wanted);
}
