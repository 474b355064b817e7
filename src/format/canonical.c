/*
 * canonical.c
 *	  One form for all the values that SQL calls equal.
 */
#include "postgres.h"

#include "format/canonical.h"

/* PostgreSQL keeps numeric's header private, but pg_upgrade depends on its never changing. */
#define HEADER_FORM_MASK 0xC000
#define HEADER_LONG_NEGATIVE 0x4000
#define HEADER_SHORT 0x8000
#define HEADER_SPECIAL 0xC000
#define SPECIAL_MASK 0xF000
#define SPECIAL_INFINITY 0xD000
#define SPECIAL_MINUS_INFINITY 0xF000
#define SHORT_NEGATIVE 0x2000
#define SHORT_WEIGHT_SIGN 0x0040
#define SHORT_WEIGHT_MASK 0x003F

Bytes
canonical_string(KeyKind kind, Datum value)
{
	const char *pointer = DatumGetPointer(value);
	Bytes string;

	if (kind == KEY_NAME)
		return (Bytes) {pointer, (int) strnlen(pointer, NAMEDATALEN)};

	string = (Bytes) {VARDATA_ANY(pointer), VARSIZE_ANY_EXHDR(pointer)};
	if (kind == KEY_BPCHAR)
	{
		while (string.length > 0 && string.data[string.length - 1] == ' ')
			string.length--;
	}
	return string;
}

static DecimalClass
special_class(uint16 header)
{
	if ((header & SPECIAL_MASK) == SPECIAL_INFINITY)
		return DECIMAL_INFINITY;
	if ((header & SPECIAL_MASK) == SPECIAL_MINUS_INFINITY)
		return DECIMAL_MINUS_INFINITY;
	return DECIMAL_NAN;
}

static void
strip_zero_digits(Decimal *decimal)
{
	while (decimal->ndigits > 0 && decimal_digit(decimal, decimal->ndigits - 1) == 0)
		decimal->ndigits--;
	while (decimal->ndigits > 0 && decimal_digit(decimal, 0) == 0)
	{
		decimal->digits += sizeof(int16);
		decimal->ndigits--;
		decimal->weight--;
	}
	if (decimal->ndigits == 0)
		*decimal = (Decimal) {.class = DECIMAL_ZERO};
}

Decimal
canonical_decimal(Datum value)
{
	Bytes stored = canonical_string(KEY_BYTES, value);
	Decimal decimal = {.class = DECIMAL_ZERO, .digits = stored.data + sizeof(uint16)};
	uint16 header;
	bool negative;

	memcpy(&header, stored.data, sizeof(header));
	if ((header & HEADER_FORM_MASK) == HEADER_SPECIAL)
		return (Decimal) {.class = special_class(header)};

	if ((header & HEADER_FORM_MASK) == HEADER_SHORT)
	{
		negative = (header & SHORT_NEGATIVE) != 0;
		decimal.weight = (header & SHORT_WEIGHT_MASK) - (header & SHORT_WEIGHT_SIGN);
	}
	else
	{
		int16 weight;

		negative = (header & HEADER_FORM_MASK) == HEADER_LONG_NEGATIVE;
		memcpy(&weight, decimal.digits, sizeof(weight));
		decimal.weight = weight;
		decimal.digits += sizeof(weight);
	}
	decimal.class = negative ? DECIMAL_NEGATIVE : DECIMAL_POSITIVE;
	decimal.ndigits = (stored.data + stored.length - decimal.digits) / sizeof(int16);
	strip_zero_digits(&decimal);
	return decimal;
}

Span
canonical_span(const Interval *interval)
{
	Span span;

	span.days = (int64) interval->month * DAYS_PER_MONTH + interval->day +
				floor_divide(interval->time, USECS_PER_DAY);
	span.microseconds = interval->time % USECS_PER_DAY;
	if (span.microseconds < 0)
		span.microseconds += USECS_PER_DAY;
	return span;
}
