/*
 * row_scan.h
 *	  Reads the rows that a snapshot sees in a slice of a table, in key order, across ranges.
 */
#ifndef WIDECOL_ROW_SCAN_H
#define WIDECOL_ROW_SCAN_H

#include "executor/tuptable.h"
#include "nodes/bitmapset.h"
#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "format/slice.h"
#include "format/zone.h"
#include "lsm/counters.h"
#include "lsm/sweep.h"
#include "table/handle.h"

typedef struct RowScan RowScan;

/*
 * The scan lives under CurrentMemoryContext. "wanted" has a flag per attribute, or is NULL for
 * all; the other columns of a returned row read as NULL.
 */
extern RowScan *row_scan_begin(Relation relation, Snapshot snapshot, const bool *wanted,
							   HandleUse handles);
extern void row_scan_end(RowScan *scan);

/* Lets later seeks skip rows that fail a filter; not all are skipped. The array is borrowed. */
extern void row_scan_set_filters(RowScan *scan, const ZoneFilter *filters, int nfilters);

/* Promises only row_scan_next until each seek, which lets the scan help the writes that follow. */
extern void row_scan_set_one_way(RowScan *scan);

/* From now on, seeks must be forward, and rows are read by row_scan_next_batch. */
extern void row_scan_set_batched(RowScan *scan);

/* Adds a scan to the statistics: by partition key, or else sequential. */
extern void row_scan_count(RowScan *scan, bool keyed);

/* Moves to just outside the first row of a slice, or the last. The slice is copied. */
extern void row_scan_seek(RowScan *scan, const KeySlice *slice, bool backward);

/* Reverses direction, at the row last returned or at the end of the slice if that was reached. */
extern void row_scan_turn(RowScan *scan);

/* "slot" is virtual or a row slot. Its values last until the next call on this scan. */
extern bool row_scan_next(RowScan *scan, TupleTableSlot *slot);

/* Goes on from past the partition of the row last returned. */
extern void row_scan_skip_partition(RowScan *scan);

/* Some rows, in no order. They last until the next call. */
extern bool row_scan_next_batch(RowScan *scan, Selection *batch);

/* Returns one row of the last batch, as row_scan_next would. */
extern void row_scan_take(RowScan *scan, EntryBlock *block, int row, TupleTableSlot *slot);

/* Reads the version of one row that the snapshot sees, if any. It ends the last seek. */
extern bool row_scan_fetch(RowScan *scan, const Position *row, TupleTableSlot *slot);

/* Of the row last returned. It lasts as long as the row's values. */
extern const Position *row_scan_position(RowScan *scan);

/* For WHERE CURRENT OF: turns the name of a scan into a handle for the row that it stands on. */
extern void row_scan_provide_handle(ItemPointer ctid);

extern const ScanCounters *row_scan_counters(const RowScan *scan);

/* How many different ranges the scan has read from. */
extern int row_scan_ranges_read(const RowScan *scan);

#endif
