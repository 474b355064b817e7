/*
 * entry.h
 *	  Entries, which logs, memtables and runs hold, and the positions that order them.
 *
 * A position is a key, a tiebreaker and a generation. The entries that share a key and a
 * tiebreaker form a chain: one row's locks, then its history from newest to oldest. The
 * tiebreaker tells apart rows with equal keys. An entry's position never changes.
 */
#ifndef WIDECOL_ENTRY_H
#define WIDECOL_ENTRY_H

#include "port/pg_bswap.h"

#include "format/chunk.h"
#include "format/column.h"
#include "format/key.h"
#include "format/slice.h"

#define TIEBREAKER_BYTES 6
#define GENERATION_BYTES 6
#define MAX_GENERATION ((UINT64CONST(1) << (8 * GENERATION_BYTES)) - 1)

/* Generations from here up belong to locks, and spell out their transaction and mode. */
#define FIRST_LOCK_GENERATION (UINT64CONST(1) << (8 * GENERATION_BYTES - 1))
#define LOCK_MODE_BITS 2

typedef struct Position
{
	uint16 length;
	uint16 partition_length; /* the token and the partition columns */
	char data[FLEXIBLE_ARRAY_MEMBER];
} Position;

/* These numbers are stored on disk. */
typedef enum EntryKind : uint8
{
	/* Versions, which hold a whole row. */
	ENTRY_INSERT = 0,
	ENTRY_UPDATE = 1,
	ENTRY_EXCLUSIVE_UPDATE = 2, /* one that conflicts with FOR KEY SHARE */

	/* Tombstones. These and locks hold only the key columns. */
	ENTRY_DELETE = 3,
	ENTRY_REKEY = 4, /* the row goes on under another key, at its successor */
	ENTRY_MOVE = 5,  /* the row went to another partition of a partitioned table */

	ENTRY_LOCK = 6
} EntryKind;

typedef struct Entry
{
	Position *position;
	EntryKind kind;
	TransactionId xid; /* invalid once frozen */
	CommandId cid;
	struct varlena *successor; /* a Position, or NULL */

	/* Columns that the table gained later are not among these. */
	int natts;
	const ColumnType *types;
	Datum *values;
	bool *nulls;
} Entry;

static inline bool
kind_is_version(EntryKind kind)
{
	return kind <= ENTRY_EXCLUSIVE_UPDATE;
}

static inline bool
kind_is_tombstone(EntryKind kind)
{
	return kind >= ENTRY_DELETE && kind <= ENTRY_MOVE;
}

/* What an entry adds to the number of rows in the table. */
static inline int
kind_net_rows(EntryKind kind)
{
	return (kind == ENTRY_INSERT) - kind_is_tombstone(kind);
}

static inline bool
column_is_by_value(ColumnType type)
{
	return type.class != COLUMN_VARLENA && type.class != COLUMN_FIXED;
}

/* The size of a value that is passed by reference. */
static inline size_t
column_value_size(ColumnType type, Datum value)
{
	return type.class == COLUMN_FIXED ? type.width : VARSIZE_ANY(DatumGetPointer(value));
}

static inline size_t
position_size(const Position *position)
{
	return offsetof(Position, data) + position->length;
}

static inline int
position_chain_length(const Position *position)
{
	return position->length - GENERATION_BYTES;
}

static inline int
position_key_length(const Position *position)
{
	return position_chain_length(position) - TIEBREAKER_BYTES;
}

/* No position is a prefix of another, so the shorter length decides nothing. */
static inline int
position_compare(const Position *a, const Position *b)
{
	return key_bytes_compare(a->data, b->data, Min(a->length, b->length));
}

static inline bool
position_is_below(const Position *position, const KeyCut *cut)
{
	return key_is_below_cut(position->data, position->length, cut);
}

static inline bool
positions_share_chain(const Position *a, const Position *b)
{
	return a->length == b->length && memcmp(a->data, b->data, position_chain_length(a)) == 0;
}

static inline bool
positions_share_key(const Position *a, const Position *b)
{
	return a->length == b->length && memcmp(a->data, b->data, position_key_length(a)) == 0;
}

/* Of eight bytes or more. Bloom filters store the results. */
static inline uint64
key_bytes_hash(const char *bytes, int length)
{
	uint64 hash = load_word(bytes + length - sizeof(uint64));

	for (int offset = 0; offset + (int) sizeof(uint64) < length; offset += sizeof(uint64))
	{
		hash *= HASH_MULTIPLIER;
		hash = (hash ^ hash >> 32) + load_word(bytes + offset);
	}
	hash = (hash ^ hash >> 29) * HASH_MULTIPLIER;
	hash = (hash ^ hash >> 32) * HASH_MULTIPLIER;
	return hash ^ hash >> 32;
}

static inline uint64
position_key_hash(const Position *position)
{
	return key_bytes_hash(position->data, position_key_length(position));
}

static inline uint64
position_partition_hash(const Position *position)
{
	return key_bytes_hash(position->data, position->partition_length);
}

/* The slice must lie within one partition. */
static inline uint64
slice_partition_hash(const KeySlice *slice)
{
	return key_bytes_hash(slice->low.prefix, slice->partition_length);
}

/* The positions that begin with the first "length" bytes of this one. The result borrows them. */
static inline KeySlice
position_slice(const Position *position, int length)
{
	int key_length = position_key_length(position);

	return (KeySlice) {.low = {position->data, length, false},
					   .high = {position->data, length, true},
					   .partition_length = position->partition_length,
					   .key_length = length >= key_length ? key_length : 0};
}

/* Both numbers are big-endian. The token before them makes a load of a whole word safe. */
static inline uint64
position_number_ending_at(const Position *position, int end)
{
	uint64 word;

	static_assert(TIEBREAKER_BYTES == GENERATION_BYTES, "one mask serves both");
	memcpy(&word, position->data + end - sizeof(word), sizeof(word));
	return pg_ntoh64(word) & MAX_GENERATION;
}

static inline uint64
position_tiebreaker(const Position *position)
{
	return position_number_ending_at(position, position_chain_length(position));
}

/* It is stored inverted, so that the newest comes first. */
static inline uint64
position_generation(const Position *position)
{
	return MAX_GENERATION - position_number_ending_at(position, position->length);
}

static inline void
position_set_version(Position *position, uint64 tiebreaker, uint64 generation)
{
	int unused_bits = 64 - 8 * GENERATION_BYTES;
	uint64 words[2] = {pg_hton64(tiebreaker << unused_bits), pg_hton64(~generation << unused_bits)};

	memcpy(position->data + position_key_length(position), &words[0], TIEBREAKER_BYTES);
	memcpy(position->data + position_chain_length(position), &words[1], GENERATION_BYTES);
}

/* As initStringInfo, but small: a lookup has a dozen, and they should share a block of memory. */
extern void key_buffer_init(StringInfo buffer);

/* Replaces what a buffer holds, and returns the copy. */
extern char *key_buffer_set(StringInfo buffer, const void *bytes, int length);

extern Position *position_copy(const Position *position);

/* Copies into a buffer that is used again and again. */
extern Position *position_save(StringInfo buffer, const Position *position);

/* These copy the prefixes into buffers. */
extern KeyCut key_cut_save(StringInfo buffer, KeyCut cut);
extern KeySlice key_slice_save(StringInfo low, StringInfo high, const KeySlice *slice);

/* Builds positions, hashing a partition key only when it differs from the one before. */
typedef struct PositionBuilder
{
	const KeyLayout *layout;
	StringInfoData bytes;
	int partition_length;
	Datum partition[MAX_KEY_COLUMNS];
} PositionBuilder;

extern void position_builder_init(PositionBuilder *builder, const KeyLayout *layout);

/*
 * Allocates the position of a row's first version. values[i] belongs to the layout's i'th column,
 * and must stay as it is while the builder is used. "token" counts only with no partition key.
 */
extern Position *position_build(PositionBuilder *builder, const Datum *values, const bool *nulls,
								int64 token);

#endif
