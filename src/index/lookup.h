/*
 * lookup.h
 *	  Reads the rows that a snapshot sees, by a slice of a secondary index. Only forward.
 */
#ifndef WIDECOL_LOOKUP_H
#define WIDECOL_LOOKUP_H

#include "executor/tuptable.h"
#include "utils/snapshot.h"

#include "format/slice.h"
#include "lsm/counters.h"
#include "table/handle.h"

typedef struct IndexLookup IndexLookup;

/* As for row_scan_begin. The caller keeps both relations open. */
extern IndexLookup *index_lookup_begin(Relation table, Relation index, Snapshot snapshot,
									   const bool *wanted, HandleUse handles);
extern void index_lookup_end(IndexLookup *lookup);

/*
 * For a global index the slice is of its keys, tokens included, and "ranges" is NULL. For a local
 * one the cuts leave the token out, and "ranges" flags the ranges of the index's ring to ask, or
 * is NULL for all: a row is in ring_find_key(index's ring, row's key). Both are copied.
 */
extern void index_lookup_seek(IndexLookup *lookup, const KeySlice *slice, const bool *ranges);

/* Each row comes once, and its index columns are in the slice. The slot is as for row_scan_next. */
extern bool index_lookup_next(IndexLookup *lookup, TupleTableSlot *slot);

typedef struct LookupCounters
{
	ScanCounters index; /* of the index's trees */
	int ranges_read;    /* different ones */
	int64 entries;
	int64 stale_entries; /* whose row is gone, unseen, or has other values */
} LookupCounters;

extern LookupCounters index_lookup_counters(const IndexLookup *lookup);

#endif
