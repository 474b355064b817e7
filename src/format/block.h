/*
 * block.h
 *	  A block is up to 1024 entries, stored by column: a batch in a log, or a row group in a run.
 *
 * Its head is one piece, with a directory and the chunks that every reader needs. In a run, each
 * other chunk follows as a piece of its own. A block can be decoded without the catalog.
 */
#ifndef WIDECOL_BLOCK_H
#define WIDECOL_BLOCK_H

#include "format/entry.h"
#include "format/piece.h"
#include "format/zone.h"

#define MAX_BLOCK_ENTRIES MAX_CHUNK_ROWS

/* The hidden columns, which come before the table's. One that is all zero is not stored. */
typedef enum HiddenColumn
{
	HIDDEN_KIND,
	HIDDEN_XID,
	HIDDEN_CID,
	HIDDEN_LACKING, /* how many of the block's last columns the entry was written without */
	HIDDEN_TIEBREAKER,
	HIDDEN_GENERATION,
	HIDDEN_CONTINUES, /* 1 if the entry before, even in another block, is of the same chain */
	HIDDEN_TOKEN,     /* only where there is no partition key */
	HIDDEN_SUCCESSOR,
	HIDDEN_COLUMNS
} HiddenColumn;

#define COLUMN_OF_ATTNUM(attnum) (HIDDEN_COLUMNS - 1 + (attnum))

/* A chunk's flags in the directory: its class, the logarithm of its alignment, and these. */
#define CHUNK_CLASS_MASK 0x07
#define CHUNK_ALIGN_SHIFT 3
#define CHUNK_ALIGN_MASK 0x03
#define CHUNK_IN_HEAD 0x20
#define CHUNK_HAS_ZONE 0x40

typedef struct Vector
{
	Datum *values; /* NULL until decoded */
	bool *nulls;
} Vector;

typedef struct Chunk
{
	uint8 flags;
	PieceRef place; /* from the start of the head; a chunk in the head has no trailer */
	Zone zone;
	const char *piece; /* if it is not in the head: NULL until fetched */
} Chunk;

typedef struct EntryBlock
{
	MemoryContext context;
	int nentries;
	int natts;

	/* By column, hidden ones included. */
	Vector *vectors;
	ColumnType *types;
	Chunk *chunks;

	/* The rows for which a column that is not in the head has its values, once decoded. */
	Excerpt decoded;

	const char *head;
	Position **positions; /* built on demand */
	PositionBuilder position_builder;
} EntryBlock;

/* An unstored block, in CurrentMemoryContext, whose hidden columns are zero and others NULL. */
extern EntryBlock *block_create(int nentries, int natts);

/* Reads the directory of an intact head, which the block borrows. NULL if it is malformed. */
extern EntryBlock *block_open(const char *head, size_t size);

/* Decodes the hidden and key columns, which positions need. False if they are malformed. */
extern bool block_decode_keys(EntryBlock *block, const KeyLayout *layout);

/* Makes "decoded" include these rows. Columns that then lack some count as not decoded. */
extern void block_require_rows(EntryBlock *block, Excerpt rows);

/* The chunk must be in the head, or have its piece. False if it is malformed. */
extern bool block_decode_column(EntryBlock *block, int column);

/* Decodes a column unless that is done. False if it is malformed, or is not in the head. */
extern bool block_decode_from_head(EntryBlock *block, int column);

/* True if no entry passes the filters, and none hides an older version that might. */
extern bool block_can_be_skipped(const EntryBlock *block, const ZoneFilter *filters, int nfilters);

extern Position *block_build_position(EntryBlock *block, int row);

static inline Position *
block_position(EntryBlock *block, int row)
{
	return block->positions[row] ? block->positions[row] : block_build_position(block, row);
}

/* How many of the entries from "first" up to "end", which are in order, lie below a cut. */
extern int block_count_below(EntryBlock *block, int first, int end, const KeyCut *cut);

static inline Datum
block_hidden(const EntryBlock *block, HiddenColumn column, int row)
{
	return block->vectors[column].values[row];
}

/* False only if the column is zero throughout. */
static inline bool
block_has_hidden(const EntryBlock *block, HiddenColumn column)
{
	return block->chunks == NULL || block->chunks[column].place.size > 0;
}

static inline int
block_entry_natts(const EntryBlock *block, int row)
{
	return block->natts - (int) block_hidden(block, HIDDEN_LACKING, row);
}

/* Fills all of an entry but its values. The entry borrows from the block. */
extern void block_get_header(EntryBlock *block, int row, Entry *entry);

/* Fills the first "natts" of the entry's own arrays. A column that is not decoded is NULL. */
extern void block_get_values(const EntryBlock *block, int row, int natts, Entry *entry);

#endif
