/*
 * key.h
 *	  Keys: a row's token and key columns as bytes that compare with memcmp.
 *
 * Values that SQL calls equal have equal bytes and tokens. No column's encoding is a prefix of
 * another value's, so a key's leading columns are a prefix of its bytes. Nothing here reads the
 * catalog, and keys are never decoded: rows keep their values as written.
 */
#ifndef WIDECOL_KEY_H
#define WIDECOL_KEY_H

#include "lib/stringinfo.h"

#define MAX_KEY_COLUMNS 32
#define MAX_KEY_BYTES 8000
#define TOKEN_BYTES 8

/* How a key column is encoded and hashed. These numbers are stored on disk. */
typedef enum KeyKind : uint8
{
	KEY_UNSUPPORTED = 0,
	KEY_BOOL,
	KEY_INT2, /* the three integer kinds encode equal numbers alike */
	KEY_INT4,
	KEY_INT8,
	KEY_FLOAT4, /* as do the two float kinds */
	KEY_FLOAT8,
	KEY_NUMERIC,
	KEY_BYTES,  /* text, varchar, bytea */
	KEY_BPCHAR, /* trailing spaces do not count */
	KEY_UUID,
	KEY_DATE,
	KEY_TIME,
	KEY_TIMETZ,
	KEY_TIMESTAMP, /* with or without time zone */
	KEY_INTERVAL,
	KEY_INET, /* inet, cidr */
	KEY_OID,
	KEY_ENUM, /* by OID, which is not the enum's order */
	KEY_CHAR, /* "char" */
	KEY_NAME,
	KEY_MONEY,
	KEY_MACADDR,
	KEY_MACADDR8,
	KEY_LSN
} KeyKind;

typedef struct KeyColumn
{
	int16 attnum;
	KeyKind kind;
	bool descending;
} KeyColumn;

/* Stored in the metapage. A table with no key has no columns here. Unused bytes are zero. */
typedef struct KeyLayout
{
	uint16 npartition; /* the partition columns come first, and ascend */
	uint16 ncolumns;
	KeyColumn columns[MAX_KEY_COLUMNS];
} KeyLayout;

/* How many columns name a partition. In a local index, which hashes none, the first stands in. */
static inline int
layout_partition_columns(const KeyLayout *layout)
{
	return layout->npartition > 0 ? layout->npartition : Min(layout->ncolumns, 1);
}

/*
 * Cassandra's Murmur3 token of a partition key; never PG_INT64_MIN. values[i] belongs to
 * columns[i]. Here and below, a varlena may have either header but must be detoasted.
 */
extern int64 key_token(const KeyColumn *columns, int ncolumns, const Datum *values,
					   const bool *nulls);

extern void key_append_token(StringInfo key, int64 token);
extern void key_write_token(char *key, int64 token);
extern int64 key_read_token(const char *key);

/* NULL sorts last in an ascending column and first in a descending one, as in ORDER BY. */
extern void key_append_column(StringInfo key, const KeyColumn *column, Datum value, bool isnull);

/* Appends the prefix that all the column's values but NULL begin with. */
extern void key_append_not_null(StringInfo key, const KeyColumn *column);

#endif
