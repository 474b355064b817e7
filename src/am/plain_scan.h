/*
 * plain_scan.h
 *	  The callbacks that read a whole table, for COPY TO, ALTER TABLE, TABLESAMPLE and ANALYZE.
 *
 * Other queries do not come this way: see scan/.
 */
#ifndef WIDECOL_PLAIN_SCAN_H
#define WIDECOL_PLAIN_SCAN_H

#include "access/skey.h"
#include "access/tableam.h"

#include "base/compat.h"

extern TableScanDesc plain_scan_begin(Relation relation, Snapshot snapshot, int nkeys, ScanKey keys,
									  ParallelTableScanDesc parallel, uint32 flags);
extern void plain_scan_end(TableScanDesc scan);
extern void plain_scan_rescan(TableScanDesc scan, ScanKey keys, bool set_params,
							  bool allow_strategy, bool allow_sync, bool allow_pagemode);
extern bool plain_scan_next(TableScanDesc scan, ScanDirection direction, TupleTableSlot *slot);

extern bool plain_scan_sample_block(TableScanDesc scan, struct SampleScanState *node);
extern bool plain_scan_sample_row(TableScanDesc scan, struct SampleScanState *node,
								  TupleTableSlot *slot);

extern bool analyze_next_block(TableScanDesc scan, ANALYZE_BLOCK_PARAMETERS);
extern bool analyze_next_tuple(TableScanDesc scan, TransactionId oldest_xmin, double *live_rows,
							   double *dead_rows, TupleTableSlot *slot);

#endif
