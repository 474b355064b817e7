/*
 * log_sweep.c
 *	  Reads a log of nothing but inserts as it is stored.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "lsm/batch.h"
#include "lsm/fetch.h"
#include "lsm/log_sweep.h"

#define LEAST_ENTRIES 4096

/* A batch costs as much to open as this many nodes do to read. A few small ones are let pass. */
#define LEAST_BATCH_ENTRIES 8
#define SMALL_BATCHES_ALLOWED 64

/* The copy may take this much, or work_mem if that is more. */
#define ALLOWED_BYTES ((uint64) 16 * 1024 * 1024)

typedef struct SeenBatch
{
	const Stream *log;
	StoredBatch stored;
	bool *hidden; /* by row; NULL if none is */
} SeenBatch;

struct LogSweep
{
	Tree tree;
	Stream logs[MAX_SEGMENTS];
	List *batches;
	int next;

	/* Of all that were read, seen or not. */
	int64 nbatches;
	int64 nentries;
};

bool
log_sweep_suits(const Manifest *manifest)
{
	uint64 nentries = 0;
	uint64 bytes = 0;

	for (int i = 0; i < manifest->nsegments; i++)
	{
		const LogSegment *segment = &manifest->segments[i];

		if (segment->net_rows != segment->nentries)
			return false;
		nentries += segment->nentries;
		bytes += segment->stream.length;
	}
	return manifest->deletions.count == 0 && nentries >= LEAST_ENTRIES &&
		   bytes <= Max(ALLOWED_BYTES, (uint64) work_mem * 1024);
}

static void
judge_batch(LogSweep *sweep, SeenBatch batch, const EntryBlock *block, Viewpoint *viewpoint)
{
	const Datum *xids = block->vectors[HIDDEN_XID].values;
	const Datum *cids = block->vectors[HIDDEN_CID].values;
	int nhidden = 0;
	bool seen = false;

	for (int row = 0; row < block->nentries; row++)
	{
		if (row == 0 || ((xids[row] ^ xids[row - 1]) | (cids[row] ^ cids[row - 1])) != 0)
			seen = viewpoint_sees(viewpoint, (TransactionId) xids[row], (CommandId) cids[row],
								  ENTRY_INSERT);
		if (seen)
			continue;
		if (nhidden++ == 0)
			batch.hidden = palloc0(block->nentries);
		batch.hidden[row] = true;
	}
	if (nhidden < block->nentries)
		sweep->batches =
			lappend(sweep->batches, memcpy(palloc(sizeof(batch)), &batch, sizeof(batch)));
}

/* False if it is to be left to the memtable. */
static bool
read_log(LogSweep *sweep, const Stream *log, Viewpoint *viewpoint, MemoryContext scratch)
{
	for (uint64 offset = 0; offset < log->length; MemoryContextReset(scratch))
	{
		SeenBatch batch = {log};
		const EntryBlock *block;
		MemoryContext caller;

		if (!batch_fetch(&sweep->tree, log, &offset, &batch.stored))
			return false;
		caller = MemoryContextSwitchTo(scratch);
		block = batch_open(&sweep->tree, log, &batch.stored);
		MemoryContextSwitchTo(caller);
		judge_batch(sweep, batch, block, viewpoint);

		sweep->nentries += block->nentries;
		if (viewpoint->outdated ||
			(++sweep->nbatches - SMALL_BATCHES_ALLOWED) * LEAST_BATCH_ENTRIES > sweep->nentries)
			return false;
	}
	return true;
}

LogSweep *
log_sweep_begin(const Tree *tree, const Manifest *manifest, Viewpoint *viewpoint)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "widecol log batch", ALLOCSET_DEFAULT_SIZES);
	LogSweep *sweep = palloc0(sizeof(LogSweep));

	sweep->tree = *tree;
	viewpoint->outdated = false;
	for (int i = 0; i < manifest->nsegments; i++)
	{
		sweep->logs[i] = manifest->segments[i].stream;
		if (!read_log(sweep, &sweep->logs[i], viewpoint, scratch))
			return NULL;
	}
	return sweep;
}

bool
log_sweep_next(LogSweep *sweep, const ColumnSet *columns, const KeyCut *end, Selection *seen)
{
	SeenBatch *batch;
	EntryBlock *block;
	bool *hidden;

	if (sweep->next == list_length(sweep->batches))
		return false;
	CHECK_FOR_INTERRUPTS();
	batch = list_nth(sweep->batches, sweep->next++);
	block = batch_open(&sweep->tree, batch->log, &batch->stored);
	batch_decode(&sweep->tree, batch->log, &batch->stored, block, columns);

	hidden = batch->hidden;
	if (end != NULL && hidden == NULL)
		hidden = palloc0(block->nentries);
	for (int row = 0; end != NULL && row < block->nentries; row++)
		hidden[row] |= !position_is_below(block_position(block, row), end);
	*seen = selection_create(block, 0, block->nentries, hidden, CurrentMemoryContext);
	return true;
}
