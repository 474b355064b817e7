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

/* Decodes the batch at *offset into CurrentMemoryContext, and moves past it. NULL if stale. */
extern EntryBlock *batch_read(const Tree *tree, const Stream *log, uint64 *offset);

/* Allocates the entries of a batch that was read. They borrow from it. */
extern Entry *batch_entries(EntryBlock *block);

#endif
