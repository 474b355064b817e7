/*
 * cql_decimal.c
 *	  A numeric as CQL serializes a decimal.
 *
 * That is a 32-bit scale and then the unscaled value in as few bytes of two's complement as hold
 * it, both big-endian. Of the spellings of one number we take the plainest, which has the least
 * scale that is not negative: 100 and 1.5, not 1E+2 or 1.50.
 */
#include "postgres.h"

#include "port/pg_bswap.h"

#include "format/cql_decimal.h"

/* A big integer that ends just before "end" and grows toward lower addresses. */
typedef struct BigInteger
{
	uint32 *first;
	uint32 *end;
} BigInteger;

/* The digits to multiply in: the stored ones, and any zeros from there to the decimal point. */
static int
count_digits(const Decimal *decimal)
{
	return Max(decimal->ndigits, decimal->weight + 1);
}

size_t
cql_decimal_room(const Decimal *decimal)
{
	/* A word holds two digits. The sign and the scale take one more each. */
	return ((count_digits(decimal) + 1) / 2 + 2) * sizeof(uint32);
}

static void
multiply_add(BigInteger *number, uint32 factor, uint32 addend)
{
	uint64 carry = addend;

	for (uint32 *word = number->end - 1; word >= number->first; word--)
	{
		carry += (uint64) *word * factor;
		*word = (uint32) carry;
		carry >>= 32;
	}
	if (carry != 0)
		*--number->first = (uint32) carry;
}

/* Builds the unscaled magnitude, and returns the scale. */
static int32
accumulate_digits(const Decimal *decimal, BigInteger *number)
{
	int ndigits = count_digits(decimal);
	int32 scale = (ndigits - decimal->weight - 1) * DECIMAL_BASE_DIGITS;

	for (int i = 0; i < ndigits; i++)
	{
		uint32 digit = i < decimal->ndigits ? decimal_digit(decimal, i) : 0;
		uint32 base = DECIMAL_BASE;

		for (; i == ndigits - 1 && scale > 0 && digit % 10 == 0; scale--)
		{
			digit /= 10;
			base /= 10;
		}
		multiply_add(number, base, digit);
	}
	return scale;
}

static void
negate(BigInteger *number)
{
	for (uint32 *word = number->first; word < number->end; word++)
		*word = ~*word;
	multiply_add(number, 1, 1);
}

/* Turns the number into big-endian bytes, and returns the first that does not repeat the sign. */
static char *
shortest_bytes(BigInteger *number)
{
	int8 *byte = (int8 *) number->first;
	int8 *last = (int8 *) number->end - 1;

	for (uint32 *word = number->first; word < number->end; word++)
		*word = pg_hton32(*word);
	while (byte < last && byte[0] == (byte[1] < 0 ? -1 : 0))
		byte++;
	return (char *) byte;
}

Bytes
cql_decimal_write(const Decimal *decimal, void *buffer)
{
	char *end = (char *) buffer + cql_decimal_room(decimal);
	BigInteger number = {(uint32 *) end, (uint32 *) end};
	uint32 scale;
	char *start;

	/* CQL has neither infinities nor NaN. One byte is shorter than any of its decimals. */
	if (decimal->ndigits == 0 && decimal->class != DECIMAL_ZERO)
	{
		*(char *) buffer = (char) decimal->class;
		return (Bytes) {buffer, 1};
	}

	scale = pg_hton32(accumulate_digits(decimal, &number));
	*--number.first = 0;
	if (decimal->class == DECIMAL_NEGATIVE)
		negate(&number);
	start = shortest_bytes(&number) - sizeof(scale);
	memcpy(start, &scale, sizeof(scale));
	return (Bytes) {start, (int) (end - start)};
}
