/*
 * token.c
 *	  A partition key's token: the Murmur3 hash of the key as CQL serializes it.
 *
 * Types that CQL lacks are serialized in the same spirit, and NULL as an empty value.
 */
#include "postgres.h"

#include <sys/socket.h>

#include "port/pg_bswap.h"
#include "utils/date.h"
#include "utils/inet.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "format/canonical.h"
#include "format/cql_decimal.h"
#include "format/key.h"
#include "format/murmur3.h"

#define UNIX_TO_POSTGRES_DAYS ((int64) POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE)
#define UNIX_TO_POSTGRES_MILLISECONDS (UNIX_TO_POSTGRES_DAYS * SECS_PER_DAY * 1000)
#define CQL_DATE_OF_UNIX_EPOCH (INT64CONST(1) << 31)

/* In a composite key, a 16-bit length precedes each value and a zero byte follows it. */
#define COMPONENT_FRAME_BYTES 3

/* Working space, which is on the stack unless the need is unusually large. */
#define SCRATCH_WORDS 16

typedef struct Scratch
{
	void *allocated;
	uint64 words[SCRATCH_WORDS];
} Scratch;

static inline void *
scratch_reserve(Scratch *scratch, size_t size)
{
	if (likely(size <= sizeof(scratch->words)))
		return scratch->words;
	scratch->allocated = palloc(size);
	return scratch->allocated;
}

static inline void
scratch_release(Scratch *scratch)
{
	if (unlikely(scratch->allocated != NULL))
		pfree(scratch->allocated);
}

static inline Bytes
serialize_integer(Scratch *scratch, uint64 number, int width)
{
	scratch->words[0] = pg_hton64(number);
	return (Bytes) {(char *) scratch->words + sizeof(uint64) - width, width};
}

static Bytes
serialize_pair(Scratch *scratch, int64 first, int64 second)
{
	scratch->words[0] = pg_hton64(first);
	scratch->words[1] = pg_hton64(second);
	return (Bytes) {(char *) scratch->words, 2 * sizeof(uint64)};
}

static Bytes
serialize_decimal(Scratch *scratch, Decimal decimal)
{
	return cql_decimal_write(&decimal, scratch_reserve(scratch, cql_decimal_room(&decimal)));
}

static Bytes
serialize_span(Scratch *scratch, Span span)
{
	return serialize_pair(scratch, span.days, span.microseconds);
}

static Bytes
serialize_inet(const inet *address)
{
	return (Bytes) {(const char *) ip_addr(address), ip_addrsize(address)};
}

static inline int64
cql_date(DateADT date)
{
	return date + UNIX_TO_POSTGRES_DAYS + CQL_DATE_OF_UNIX_EPOCH;
}

static inline int64
cql_timestamp(Timestamp timestamp)
{
	return floor_divide(timestamp, 1000) + UNIX_TO_POSTGRES_MILLISECONDS;
}

static inline Bytes
serialize_value(Scratch *scratch, KeyKind kind, Datum value)
{
	switch (kind)
	{
		case KEY_BOOL:
			return serialize_integer(scratch, DatumGetBool(value), 1);
		case KEY_CHAR:
			return serialize_integer(scratch, DatumGetUInt8(value), 1);
		case KEY_INT2:
			return serialize_integer(scratch, DatumGetInt16(value), 2);
		case KEY_INT4:
		case KEY_OID:
		case KEY_ENUM:
			return serialize_integer(scratch, DatumGetUInt32(value), 4);
		case KEY_INT8:
		case KEY_MONEY:
		case KEY_LSN:
			return serialize_integer(scratch, DatumGetInt64(value), 8);
		case KEY_FLOAT4:
			return serialize_integer(scratch, canonical_float4_bits(DatumGetFloat4(value)), 4);
		case KEY_FLOAT8:
			return serialize_integer(scratch, canonical_float8_bits(DatumGetFloat8(value)), 8);
		case KEY_DATE:
			return serialize_integer(scratch, cql_date(DatumGetDateADT(value)), 4);
		case KEY_TIME:
			return serialize_integer(scratch, DatumGetTimeADT(value) * 1000, 8);
		case KEY_TIMESTAMP:
			return serialize_integer(scratch, cql_timestamp(DatumGetTimestamp(value)), 8);
		case KEY_TIMETZ:
			return serialize_pair(scratch, DatumGetTimeTzADTP(value)->time,
								  DatumGetTimeTzADTP(value)->zone);
		case KEY_INTERVAL:
			return serialize_span(scratch, canonical_span(DatumGetIntervalP(value)));
		case KEY_NUMERIC:
			return serialize_decimal(scratch, canonical_decimal(value));
		case KEY_BYTES:
		case KEY_BPCHAR:
		case KEY_NAME:
			return canonical_string(kind, value);
		case KEY_UUID:
			return (Bytes) {DatumGetPointer(value), UUID_LEN};
		case KEY_MACADDR:
			return (Bytes) {DatumGetPointer(value), sizeof(macaddr)};
		case KEY_MACADDR8:
			return (Bytes) {DatumGetPointer(value), sizeof(macaddr8)};
		case KEY_INET:
			return serialize_inet((const inet *) DatumGetPointer(value));
		case KEY_UNSUPPORTED:
			break;
	}
	elog(ERROR, "unrecognized key kind: %d", (int) kind);
}

/* The result may lie in "scratch", which the caller releases. */
static Bytes
serialize(Scratch *scratch, KeyKind kind, Datum value, bool isnull)
{
	scratch->allocated = NULL;
	return isnull ? (Bytes) {"", 0} : serialize_value(scratch, kind, value);
}

static int64
hash_single(KeyKind kind, Datum value, bool isnull)
{
	Scratch scratch;
	Bytes bytes = serialize(&scratch, kind, value, isnull);
	int64 hash = murmur3(bytes.data, bytes.length);

	scratch_release(&scratch);
	return hash;
}

static char *
write_component(char *out, Bytes component)
{
	*out++ = (char) (component.length >> 8);
	*out++ = (char) component.length;
	memcpy(out, component.data, component.length);
	out += component.length;
	*out++ = 0;
	return out;
}

static int64
hash_composite(const KeyColumn *columns, int ncolumns, const Datum *values, const bool *nulls)
{
	Scratch scratches[MAX_KEY_COLUMNS];
	Bytes components[MAX_KEY_COLUMNS];
	Scratch whole;
	size_t length = 0;
	char *start;
	char *out;
	int64 hash;

	Assert(ncolumns <= MAX_KEY_COLUMNS);
	for (int i = 0; i < ncolumns; i++)
	{
		components[i] = serialize(&scratches[i], columns[i].kind, values[i], nulls[i]);
		length += (size_t) components[i].length + COMPONENT_FRAME_BYTES;
	}

	whole.allocated = NULL;
	out = start = scratch_reserve(&whole, length);
	for (int i = 0; i < ncolumns; i++)
	{
		out = write_component(out, components[i]);
		scratch_release(&scratches[i]);
	}
	hash = murmur3(start, length);
	scratch_release(&whole);
	return hash;
}

int64
key_token(const KeyColumn *columns, int ncolumns, const Datum *values, const bool *nulls)
{
	int64 hash = ncolumns == 1 ? hash_single(columns[0].kind, values[0], nulls[0])
							   : hash_composite(columns, ncolumns, values, nulls);

	/* Cassandra keeps the least token for the start of the ring. */
	return hash == PG_INT64_MIN ? PG_INT64_MAX : hash;
}
