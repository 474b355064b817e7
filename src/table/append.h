/*
 * append.h
 *	  Holds a range's append lock from the check for conflicts until the entries are in its log.
 */
#ifndef WIDECOL_APPEND_H
#define WIDECOL_APPEND_H

#include "format/deletion.h"
#include "table/table.h"

typedef struct RangeAppend
{
	WideTable *table;
	int range;
	Tree tree;
	Manifest manifest;
} RangeAppend;

/* Locks the range of a key, once its log has room. */
extern void append_begin(RangeAppend *append, WideTable *table, const char *key, int length);

/* All three unlock it. */
extern void append_finish(RangeAppend *append, const Entry *entries, int nentries);
extern void append_deletion(RangeAppend *append, Deletion *deletion);
extern void append_cancel(void);

/* Adds a tombstone right above an insert that nothing else has followed. */
extern void append_tombstone(WideTable *table, Entry insert, TransactionId xid, CommandId cid);

/* Takes copies of entries that make one batch of one range's log, and where each came from. */
typedef void (*BatchWriter)(WideTable *table, Entry *batch, const int *origins, int count,
							void *argument);

/* Each range's entries stay in order. */
extern void append_in_batches(WideTable *table, const Entry *entries, int count, BatchWriter write,
							  void *argument);

#endif
