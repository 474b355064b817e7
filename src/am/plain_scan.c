/*
 * plain_scan.c
 *	  The callbacks that read a whole table.
 */
#include "postgres.h"

#include "storage/bufmgr.h"
#include "utils/snapmgr.h"

#include "am/analyze.h"
#include "am/plain_scan.h"
#include "am/sample_scan.h"
#include "base/compat.h"
#include "table/insert_buffer.h"
#include "table/row_scan.h"

typedef struct PlainScan
{
	TableScanDescData base;
	MemoryContext context;
	RowScan *rows; /* NULL until the first is wanted */
	bool backward;
	Sample *sample; /* likewise, for TABLESAMPLE */
	Analysis *analysis;
} PlainScan;

TableScanDesc
plain_scan_begin(Relation relation, Snapshot snapshot, int nkeys, ScanKey keys,
				 ParallelTableScanDesc parallel, uint32 flags)
{
	PlainScan *scan = palloc0(sizeof(PlainScan));

	if (nkeys > 0 || parallel != NULL || (flags & SO_TYPE_BITMAPSCAN))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("this kind of scan is not supported on widecol table \"%s\"",
							   RelationGetRelationName(relation)),
						errhint("Read the table with a plain query.")));

	insert_buffer_interrupt();
	RelationIncrementReferenceCount(relation);
	scan->base =
		(TableScanDescData) {.rs_rd = relation, .rs_snapshot = snapshot, .rs_flags = flags};
	scan->context = CurrentMemoryContext;
	if (flags & SO_TYPE_ANALYZE)
		scan->analysis = analysis_begin(relation);
	return &scan->base;
}

static void
stop_reading(PlainScan *scan)
{
	if (scan->rows != NULL)
		row_scan_end(scan->rows);
	scan->rows = NULL;
}

void
plain_scan_end(TableScanDesc scan)
{
	stop_reading((PlainScan *) scan);
	if (((PlainScan *) scan)->sample != NULL)
		sample_end(((PlainScan *) scan)->sample);
	if (((PlainScan *) scan)->analysis != NULL)
		analysis_end(((PlainScan *) scan)->analysis);
	RelationDecrementReferenceCount(scan->rs_rd);
	if (scan->rs_flags & SO_TEMP_SNAPSHOT)
		UnregisterSnapshot(scan->rs_snapshot);
	pfree(scan);
}

void
plain_scan_rescan(TableScanDesc scan, ScanKey keys, bool set_params, bool allow_strategy,
				  bool allow_sync, bool allow_pagemode)
{
	stop_reading((PlainScan *) scan);
	if (((PlainScan *) scan)->sample != NULL)
		sample_restart(((PlainScan *) scan)->sample);
}

bool
plain_scan_next(TableScanDesc base, ScanDirection direction, TupleTableSlot *slot)
{
	PlainScan *scan = (PlainScan *) base;
	bool backward = ScanDirectionIsBackward(direction);

	if (scan->rows == NULL)
	{
		/* Logical replication looks for a row to change by a dirty snapshot. */
		bool dirty = base->rs_snapshot->snapshot_type == SNAPSHOT_DIRTY;
		MemoryContext caller = MemoryContextSwitchTo(scan->context);

		scan->rows = row_scan_begin(base->rs_rd, base->rs_snapshot, NULL,
									dirty ? HANDLES_PRIVATE : HANDLES_NONE);
		MemoryContextSwitchTo(caller);
		row_scan_count(scan->rows, false);
		row_scan_seek(scan->rows, &WHOLE_RING, backward);
	}
	else if (backward != scan->backward)
		row_scan_turn(scan->rows);
	scan->backward = backward;
	return row_scan_next(scan->rows, slot);
}

bool
plain_scan_sample_block(TableScanDesc base, SampleScanState *node)
{
	PlainScan *scan = (PlainScan *) base;

	if (scan->sample == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(scan->context);

		scan->sample = sample_begin(node, base->rs_snapshot);
		MemoryContextSwitchTo(caller);
	}
	return sample_next_block(scan->sample, node);
}

bool
plain_scan_sample_row(TableScanDesc base, SampleScanState *node, TupleTableSlot *slot)
{
	return sample_next_row(((PlainScan *) base)->sample, node, slot);
}

bool
analyze_next_block(TableScanDesc base, ANALYZE_BLOCK_PARAMETERS)
{
	BlockNumber block = ANALYZE_BLOCK;

	if (block == InvalidBlockNumber)
		return false;
	analysis_enter_block(((PlainScan *) base)->analysis, block);
	return true;
}

bool
analyze_next_tuple(TableScanDesc base, TransactionId oldest_xmin, double *live_rows,
				   double *dead_rows, TupleTableSlot *slot)
{
	return analysis_next_row(((PlainScan *) base)->analysis, live_rows, dead_rows, slot);
}
