/*
 * analyze.c
 *	  Gives ANALYZE the rows of the blocks that it samples.
 *
 * Rows do not lie in blocks as a heap's do, so each block stands for an equal share of them.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "am/analyze.h"
#include "base/compat.h"
#include "table/row_scan.h"
#include "table/table.h"

struct Analysis
{
	RowScan *rows;
	Selection batch; /* what is left of it */
	uint64 rows_read;

	BlockNumber nblocks;
	double rows_per_block;
	double dead_rows_per_block;
	double dead_rows_due;
	uint64 block_start;
	uint64 block_end;
};

/* Compaction leaves their index entries and their space, so they count until VACUUM has come. */
static double
counted_dead_rows(Relation relation)
{
	const PgStat_StatTabEntry *statistics = pgstat_fetch_stat_tabentry(RelationGetRelid(relation));

	return statistics != NULL ? (double) compat_dead_tuples(statistics) : 0;
}

Analysis *
analysis_begin(Relation relation)
{
	Analysis *analysis = palloc0(sizeof(Analysis));
	BlockNumber nblocks = RelationGetNumberOfBlocks(relation);
	TupleDesc descriptor = RelationGetDescr(relation);
	bool *wanted = palloc0(descriptor->natts);

	analysis->nblocks = nblocks;
	analysis->rows_per_block = wide_table_rows(wide_table_get(relation)) / Max(nblocks, 1);
	analysis->dead_rows_per_block = counted_dead_rows(relation) / Max(nblocks, 1);

	column_flags_add(descriptor, bms_make_singleton(WHOLE_ROW_MEMBER), wanted);
	analysis->rows = row_scan_begin(relation, SnapshotSelf, wanted, HANDLES_NONE);
	row_scan_set_batched(analysis->rows);
	row_scan_count(analysis->rows, false);
	row_scan_seek(analysis->rows, &WHOLE_RING, false);
	return analysis;
}

void
analysis_end(Analysis *analysis)
{
	row_scan_end(analysis->rows);
	pfree(analysis);
}

void
analysis_enter_block(Analysis *analysis, BlockNumber block)
{
	analysis->dead_rows_due = analysis->dead_rows_per_block;
	analysis->block_start = (uint64) (block * analysis->rows_per_block);
	analysis->block_end = block + 1 < analysis->nblocks
							  ? (uint64) ((block + 1) * analysis->rows_per_block)
							  : PG_UINT64_MAX;
}

static void
pass_rows(Analysis *analysis, uint64 most)
{
	int count = (int) Min((uint64) analysis->batch.count, most);

	analysis->batch.rows += count;
	analysis->batch.count -= count;
	analysis->rows_read += count;
}

bool
analysis_next_row(Analysis *analysis, double *live_rows, double *dead_rows, TupleTableSlot *slot)
{
	Selection *batch = &analysis->batch;

	*dead_rows += analysis->dead_rows_due;
	analysis->dead_rows_due = 0;
	while (analysis->rows_read < analysis->block_end &&
		   (batch->count > 0 || row_scan_next_batch(analysis->rows, batch)))
	{
		uint64 row = analysis->rows_read;

		if (row < analysis->block_start)
		{
			pass_rows(analysis, analysis->block_start - row);
			continue;
		}
		row_scan_take(analysis->rows, batch->block, batch->rows[0], slot);
		pass_rows(analysis, 1);

		/* ANALYZE sorts its sample by ctid, to measure correlation. */
		ItemPointerSet(&slot->tts_tid, row / MaxOffsetNumber, row % MaxOffsetNumber + 1);
		(*live_rows)++;
		return true;
	}
	ExecClearTuple(slot);
	return false;
}
