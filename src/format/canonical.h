/*
 * canonical.h
 *	  One form for all the values that SQL calls equal, which keys and tokens are both built on.
 */
#ifndef WIDECOL_CANONICAL_H
#define WIDECOL_CANONICAL_H

#include <math.h>

#include "datatype/timestamp.h"

#include "base/compat.h"
#include "format/key.h"

typedef struct Bytes
{
	const char *data;
	int length;
} Bytes;

/* An interval as SQL compares it, with months of 30 days and days of 24 hours. */
typedef struct Span
{
	int64 days;
	int64 microseconds; /* at least 0, and less than a day */
} Span;

/* In SQL's order. These numbers are stored on disk. */
typedef enum DecimalClass
{
	DECIMAL_MINUS_INFINITY = 1,
	DECIMAL_NEGATIVE,
	DECIMAL_ZERO,
	DECIMAL_POSITIVE,
	DECIMAL_INFINITY,
	DECIMAL_NAN
} DecimalClass;

#define DECIMAL_BASE 10000
#define DECIMAL_BASE_DIGITS 4

/* A numeric without its display scale. Neither its first digit nor its last is zero. */
typedef struct Decimal
{
	DecimalClass class;
	int weight; /* the power of DECIMAL_BASE that the first digit counts */
	int ndigits;
	const char *digits; /* unaligned; see decimal_digit */
} Decimal;

/* These borrow from the value. */
extern Bytes canonical_string(KeyKind kind, Datum value);
extern Decimal canonical_decimal(Datum value);

extern Span canonical_span(const Interval *interval);

static inline int
decimal_digit(const Decimal *decimal, int position)
{
	int16 digit;

	memcpy(&digit, decimal->digits + position * sizeof(digit), sizeof(digit));
	return digit;
}

static inline uint64
canonical_float8_bits(float8 number)
{
	uint64 bits;

	if (isnan(number))
		return UINT64CONST(0x7ff8000000000000);
	memcpy(&bits, &number, sizeof(bits));
	return number == 0 ? 0 : bits;
}

static inline uint32
canonical_float4_bits(float4 number)
{
	uint32 bits;

	if (isnan(number))
		return 0x7fc00000;
	memcpy(&bits, &number, sizeof(bits));
	return number == 0 ? 0 : bits;
}

/* Rounds toward minus infinity. The divisor is positive. */
static inline int64
floor_divide(int64 dividend, int64 divisor)
{
	return dividend / divisor - (dividend % divisor < 0);
}

#endif
