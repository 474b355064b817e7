/*
 * sample_scan.c
 *	  Reads the rows that a TABLESAMPLE method picks.
 *
 * Methods pick blocks, and offsets within them. Here a block is a stretch of the rows that the
 * snapshot sees, so a REPEATABLE sample stays the same across flushes and compactions.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/tsmapi.h"
#include "optimizer/optimizer.h"

#include "am/sample_scan.h"
#include "table/row_scan.h"
#include "table/table.h"

/* Blocks are about as large as a heap's pages, unless there would be more than this many. */
#define LEAST_BLOCK_ROWS 64
#define MOST_BLOCKS 65536

struct Sample
{
	RowScan *rows;
	int block_rows;
	int last_block_rows;
	List *starts; /* the Position of each block's first row */

	BlockNumber block;
	OffsetNumber offset; /* of the row last read in it */
};

static void
find_blocks(Sample *sample, Relation relation, Snapshot snapshot)
{
	RowScan *scan = row_scan_begin(relation, snapshot, palloc0(RelationGetDescr(relation)->natts),
								   HANDLES_NONE);
	TupleTableSlot *slot = table_slot_create(relation, NULL);

	row_scan_seek(scan, &WHOLE_RING, false);
	while (row_scan_next(scan, slot))
	{
		if (sample->starts == NIL || sample->last_block_rows == sample->block_rows)
		{
			sample->starts = lappend(sample->starts, position_copy(row_scan_position(scan)));
			sample->last_block_rows = 0;
		}
		sample->last_block_rows++;
	}
	ExecDropSingleTupleTableSlot(slot);
	row_scan_end(scan);
}

static bool
reads_ctid(const Scan *plan)
{
	Bitmapset *used = NULL;

	pull_varattnos((Node *) list_make2(plan->plan.targetlist, plan->plan.qual), plan->scanrelid,
				   &used);
	return bms_is_member(SelfItemPointerAttributeNumber - FirstLowInvalidHeapAttributeNumber, used);
}

Sample *
sample_begin(SampleScanState *node, Snapshot snapshot)
{
	Relation relation = node->ss.ss_currentRelation;
	double block_rows = wide_table_rows(wide_table_get(relation)) / MOST_BLOCKS;
	Sample *sample = palloc0(sizeof(Sample));

	sample->block_rows = (int) Min(Max(block_rows, LEAST_BLOCK_ROWS), MaxOffsetNumber);
	find_blocks(sample, relation, snapshot);
	sample->rows =
		row_scan_begin(relation, snapshot, NULL,
					   reads_ctid((Scan *) node->ss.ps.plan) ? HANDLES_VISIBLE : HANDLES_NONE);
	row_scan_count(sample->rows, false);
	sample_restart(sample);
	return sample;
}

void
sample_end(Sample *sample)
{
	row_scan_end(sample->rows);
}

void
sample_restart(Sample *sample)
{
	sample->block = InvalidBlockNumber;
}

bool
sample_next_block(Sample *sample, SampleScanState *node)
{
	BlockNumber nblocks = list_length(sample->starts);
	KeySlice rest = WHOLE_RING;
	const Position *start;

	if (node->tsmroutine->NextSampleBlock != NULL && nblocks > 0)
		sample->block = node->tsmroutine->NextSampleBlock(node, nblocks);
	else
		sample->block++;
	if (sample->block >= nblocks)
		return false;

	start = list_nth(sample->starts, (int) sample->block);
	rest.low = position_slice(start, position_chain_length(start)).low;
	row_scan_seek(sample->rows, &rest, false);
	sample->offset = InvalidOffsetNumber;
	return true;
}

bool
sample_next_row(Sample *sample, SampleScanState *node, TupleTableSlot *slot)
{
	bool is_last = (int) sample->block == list_length(sample->starts) - 1;
	OffsetNumber picked = node->tsmroutine->NextSampleTuple(
		node, sample->block, is_last ? sample->last_block_rows : sample->block_rows);

	if (picked == InvalidOffsetNumber)
		return false;
	if (picked <= sample->offset)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("sampling rows out of order is not supported on widecol table \"%s\"",
					   RelationGetRelationName(node->ss.ss_currentRelation)),
				errhint("Use another sampling method."));

	for (; sample->offset < picked; sample->offset++)
	{
		if (!row_scan_next(sample->rows, slot))
			elog(ERROR, "a sampled row of \"%s\" is gone",
				 RelationGetRelationName(node->ss.ss_currentRelation));
	}
	return true;
}
