/*
 * batch.h
 *	  What a log segment is made of: a 32-bit size, then a block that is all head.
 */
#ifndef WIDECOL_BATCH_H
#define WIDECOL_BATCH_H

#include "format/block.h"
#include "lsm/tree.h"
#include "storage/stream.h"

/* The entries, at most MAX_BLOCK_ENTRIES of them, all have the same columns. */
extern void batch_encode(const Tree *tree, const Entry *entries, int nentries, StringInfo out);

typedef struct StoredBatch
{
	PieceRef place;
	const char *bytes;
} StoredBatch;

/* Copies the batch at *offset into CurrentMemoryContext, and moves past it. False if stale. */
extern bool batch_fetch(const Tree *tree, const Stream *log, uint64 *offset, StoredBatch *batch);

/* The block borrows the batch, and has only its transactions and commands decoded. */
extern EntryBlock *batch_open(const Tree *tree, const Stream *log, const StoredBatch *batch);

/* Decodes the block's keys and these columns. NULL stands for all. */
extern void batch_decode(const Tree *tree, const Stream *log, const StoredBatch *batch,
						 EntryBlock *block, const ColumnSet *columns);

/* All three in turn, for all columns. NULL if stale. */
extern EntryBlock *batch_read(const Tree *tree, const Stream *log, uint64 *offset);

/* Allocates the entries of a batch that was read. They borrow from it. */
extern Entry *batch_entries(EntryBlock *block);

#endif
