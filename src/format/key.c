/*
 * key.c
 *	  Encodes key columns as bytes that compare with memcmp.
 *
 * A column is a marker byte and, unless it is NULL, its value. A descending column is the same
 * with every bit inverted.
 */
#include "postgres.h"

#include <sys/socket.h>

#include "port/pg_bswap.h"
#include "utils/date.h"
#include "utils/inet.h"
#include "utils/pg_lsn.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "format/canonical.h"
#include "format/key.h"

#define MARKER_VALUE 1
#define MARKER_NULL 2

/* A string ends with STRING_END. Inside it, 0 and 1 become STRING_ESCAPE and the byte plus one. */
#define STRING_END 0
#define STRING_ESCAPE 1

#define SIGN_BIT (UINT64CONST(1) << 63)

/* Lengthens the key, and returns the new bytes for the caller to fill. */
static inline char *
extend(StringInfo key, int length)
{
	char *added;

	if (unlikely(length >= key->maxlen - key->len))
		enlargeStringInfo(key, length);
	added = key->data + key->len;
	key->len += length;
	key->data[key->len] = '\0';
	return added;
}

static inline void
append_byte(StringInfo key, uint8 byte)
{
	*extend(key, 1) = (char) byte;
}

static inline void
append_bytes(StringInfo key, const void *bytes, int length)
{
	memcpy(extend(key, length), bytes, length);
}

/* Appends the low "width" bytes, most significant first. */
static inline void
append_unsigned(StringInfo key, uint64 number, int width)
{
	uint64 big_endian = pg_hton64(number);

	append_bytes(key, (char *) &big_endian + sizeof(big_endian) - width, width);
}

static inline void
append_signed(StringInfo key, int64 number, int width)
{
	append_unsigned(key, (uint64) number ^ (UINT64CONST(1) << (8 * width - 1)), width);
}

static void
invert_from(StringInfo key, int start)
{
	char *end = key->data + key->len;

	for (char *byte = key->data + start; byte < end; byte++)
		*byte = (char) ~*byte;
}

static void
append_float(StringInfo key, float8 number)
{
	uint64 bits = canonical_float8_bits(number);

	append_unsigned(key, (bits & SIGN_BIT) ? ~bits : bits | SIGN_BIT, sizeof(bits));
}

static void
append_string(StringInfo key, Bytes string)
{
	int escapes = 0;
	char *out;

	for (int i = 0; i < string.length; i++)
		escapes += (uint8) string.data[i] <= STRING_ESCAPE;
	out = extend(key, string.length + escapes + 1);
	out[string.length + escapes] = STRING_END;
	if (escapes == 0)
	{
		memcpy(out, string.data, string.length);
		return;
	}

	/* Binary strings have escapes at random, so this takes no branch. */
	for (int i = 0; i < string.length; i++)
	{
		uint8 byte = string.data[i];
		int escaped = byte <= STRING_ESCAPE;

		*out = STRING_ESCAPE;
		out += escaped;
		*out++ = (char) (byte + escaped);
	}
}

static void
append_decimal(StringInfo key, Decimal decimal)
{
	int magnitude_start;

	append_byte(key, decimal.class);
	if (decimal.ndigits == 0)
		return;

	magnitude_start = key->len;
	append_signed(key, decimal.weight, sizeof(int16));
	/* Digits count from 1, so that a zero can end them. */
	for (int i = 0; i < decimal.ndigits; i++)
		append_unsigned(key, decimal_digit(&decimal, i) + 1, sizeof(int16));
	append_unsigned(key, 0, sizeof(int16));
	if (decimal.class == DECIMAL_NEGATIVE)
		invert_from(key, magnitude_start);
}

static void
append_span(StringInfo key, Span span)
{
	append_signed(key, span.days, sizeof(int64));
	append_unsigned(key, span.microseconds, sizeof(int64));
}

/* SQL orders these by the time in UTC, and then by zone. */
static void
append_timetz(StringInfo key, const TimeTzADT *time)
{
	append_signed(key, time->time + time->zone * USECS_PER_SEC, sizeof(int64));
	append_signed(key, time->zone, sizeof(int32));
}

/* SQL orders these by family, network, mask length and then the whole address. */
static void
append_inet(StringInfo key, const inet *address)
{
	append_byte(key, ip_family(address));
	for (int i = 0; i < ip_addrsize(address); i++)
	{
		int network_bits = Min(Max(ip_bits(address) - 8 * i, 0), 8);

		append_byte(key, ip_addr(address)[i] & (0xFF00 >> network_bits));
	}
	append_byte(key, ip_bits(address));
	append_bytes(key, ip_addr(address), ip_addrsize(address));
}

static inline void
append_value(StringInfo key, KeyKind kind, Datum value)
{
	switch (kind)
	{
		case KEY_BOOL:
			append_byte(key, DatumGetBool(value));
			return;
		case KEY_CHAR:
			append_byte(key, DatumGetUInt8(value));
			return;
		case KEY_INT2:
			append_signed(key, DatumGetInt16(value), sizeof(int64));
			return;
		case KEY_INT4:
			append_signed(key, DatumGetInt32(value), sizeof(int64));
			return;
		case KEY_INT8:
		case KEY_TIME:
		case KEY_TIMESTAMP:
		case KEY_MONEY:
			append_signed(key, DatumGetInt64(value), sizeof(int64));
			return;
		case KEY_DATE:
			append_signed(key, DatumGetDateADT(value), sizeof(DateADT));
			return;
		case KEY_OID:
		case KEY_ENUM:
			append_unsigned(key, DatumGetObjectId(value), sizeof(Oid));
			return;
		case KEY_LSN:
			append_unsigned(key, DatumGetLSN(value), sizeof(XLogRecPtr));
			return;
		case KEY_FLOAT4:
			append_float(key, DatumGetFloat4(value));
			return;
		case KEY_FLOAT8:
			append_float(key, DatumGetFloat8(value));
			return;
		case KEY_NUMERIC:
			append_decimal(key, canonical_decimal(value));
			return;
		case KEY_BYTES:
		case KEY_BPCHAR:
		case KEY_NAME:
			append_string(key, canonical_string(kind, value));
			return;
		case KEY_UUID:
			append_bytes(key, DatumGetPointer(value), UUID_LEN);
			return;
		case KEY_MACADDR:
			append_bytes(key, DatumGetPointer(value), sizeof(macaddr));
			return;
		case KEY_MACADDR8:
			append_bytes(key, DatumGetPointer(value), sizeof(macaddr8));
			return;
		case KEY_TIMETZ:
			append_timetz(key, DatumGetTimeTzADTP(value));
			return;
		case KEY_INTERVAL:
			append_span(key, canonical_span(DatumGetIntervalP(value)));
			return;
		case KEY_INET:
			append_inet(key, (const inet *) DatumGetPointer(value));
			return;
		case KEY_UNSUPPORTED:
			break;
	}
	elog(ERROR, "unrecognized key kind: %d", (int) kind);
}

void
key_append_column(StringInfo key, const KeyColumn *column, Datum value, bool isnull)
{
	int start = key->len;

	append_byte(key, isnull ? MARKER_NULL : MARKER_VALUE);
	if (!isnull)
		append_value(key, column->kind, value);
	if (column->descending)
		invert_from(key, start);
}

void
key_append_not_null(StringInfo key, const KeyColumn *column)
{
	append_byte(key, column->descending ? (uint8) ~MARKER_VALUE : MARKER_VALUE);
}

void
key_append_token(StringInfo key, int64 token)
{
	key_write_token(extend(key, TOKEN_BYTES), token);
}

void
key_write_token(char *key, int64 token)
{
	uint64 big_endian = pg_hton64((uint64) token ^ SIGN_BIT);

	memcpy(key, &big_endian, TOKEN_BYTES);
}

int64
key_read_token(const char *key)
{
	uint64 big_endian;

	memcpy(&big_endian, key, TOKEN_BYTES);
	return (int64) (pg_ntoh64(big_endian) ^ SIGN_BIT);
}
