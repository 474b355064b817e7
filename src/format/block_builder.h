/*
 * block_builder.h
 *	  Collects entries and encodes them as a block.
 */
#ifndef WIDECOL_BLOCK_BUILDER_H
#define WIDECOL_BLOCK_BUILDER_H

#include "format/block.h"

typedef enum BlockUse
{
	BLOCK_FOR_LOG, /* all in the head; borrows the entries' values until it is encoded */
	BLOCK_FOR_RUN  /* copies the values, and records each column's min and max */
} BlockUse;

typedef struct BlockBuilder
{
	BlockUse use;
	const KeyLayout *layout;
	int natts;
	ColumnType *types; /* by column, hidden ones included */
	Vector *vectors;
	int nentries;
	size_t value_bytes; /* of copied values */
} BlockBuilder;

/* "types" has one element per attribute. */
extern void block_builder_init(BlockBuilder *builder, BlockUse use, const KeyLayout *layout,
							   const ColumnType *types, int natts, int capacity);

/* Copies go in CurrentMemoryContext. "continues" is the entry's HIDDEN_CONTINUES. */
extern void block_builder_add(BlockBuilder *builder, const Entry *entry, bool continues);

/* Fills an empty builder for the log with entries that have all its columns. */
extern void block_builder_add_batch(BlockBuilder *builder, const Entry *entries, int count);

/* Appends the block to "out", empties the builder, and returns the size of the head. */
extern size_t block_builder_encode(BlockBuilder *builder, EncodeEffort effort, StringInfo out);

#endif
