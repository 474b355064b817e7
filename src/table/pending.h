/*
 * pending.h
 *	  Gathers the entries that a statement adds to views and indexes, to write them in batches.
 */
#ifndef WIDECOL_PENDING_H
#define WIDECOL_PENDING_H

#include "utils/relcache.h"

#include "format/entry.h"

typedef struct PendingBatch PendingBatch;
typedef void (*PendingWriter)(Relation relation, const Entry *entries, int count);

extern void pending_init(void);

/* The batch that the relation's next entry goes in. It lasts until the next add or flush. */
extern PendingBatch *pending_batch(Relation relation, PendingWriter write);

/* The entry, with its values, must have been allocated in pending_memory. */
extern MemoryContext pending_memory(const PendingBatch *batch);
extern void pending_add(PendingBatch *batch, Entry entry);

/* Call before anything outside the executor that might read or change a view or an index. */
extern void pending_flush(void);

#endif
