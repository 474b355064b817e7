/*
 * pending.c
 *	  Gathers the entries that a statement adds to views and indexes, to write them in batches.
 *
 * A statement cannot see its own rows, but one that it starts, from a function or a trigger, can.
 * So every query flushes before it runs. The rows keep the xid of the one that made them.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "lsm/node.h"
#include "table/pending.h"

#define BATCH_ROWS 2000
#define BATCH_BYTES ((size_t) 1024 * 1024)

/* A partitioned table has a batch for each index of each partition. */
#define MOST_FULL_BATCHES 8

struct PendingBatch
{
	MemoryContext context;
	Oid relation_id;
	PendingWriter write;
	SubTransactionId subtransaction;
	bool being_written;

	Entry *entries;
	int capacity;
	int count;
	size_t bytes;
};

/* At most one for each relation, and all of one subtransaction. */
static List *batches;
static int total_count;
static size_t total_bytes;

static ExecutorRun_hook_type previous_executor_run;
static ExecutorFinish_hook_type previous_executor_finish;

static void
discard_batch(PendingBatch *batch)
{
	batches = list_delete_ptr(batches, batch);
	total_count -= batch->count;
	total_bytes -= batch->bytes;
	MemoryContextDelete(batch->context);
}

static void
write_batch(PendingBatch *batch)
{
	Relation relation = relation_open(batch->relation_id, RowExclusiveLock);

	/* A subtransaction caught the error, but its rollback did not take back the rows written. */
	if (batch->being_written)
		ereport(ERROR, (errcode(ERRCODE_IN_FAILED_SQL_TRANSACTION),
						errmsg(relation->rd_index ? "could not maintain index \"%s\""
												  : "could not maintain materialized view \"%s\"",
							   RelationGetRelationName(relation)),
						errdetail("A function that the statement called caught the error from "
								  "writing its earlier rows.")));
	batch->being_written = true;
	if (batch->count > 0)
		batch->write(relation, batch->entries, batch->count);
	relation_close(relation, relation->rd_index ? RowExclusiveLock : NoLock);
	discard_batch(batch);
}

static PendingBatch *
create_batch(Oid relation_id, PendingWriter write)
{
	MemoryContext context = AllocSetContextCreate(TopTransactionContext, "widecol pending entries",
												  ALLOCSET_START_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	PendingBatch *batch = palloc0(sizeof(PendingBatch));

	batch->context = context;
	batch->relation_id = relation_id;
	batch->write = write;
	batch->subtransaction = GetCurrentSubTransactionId();
	batch->capacity = 1;
	batch->entries = palloc(sizeof(Entry));
	MemoryContextSwitchTo(TopTransactionContext);
	batches = lappend(batches, batch);
	MemoryContextSwitchTo(caller);
	return batch;
}

PendingBatch *
pending_batch(Relation relation, PendingWriter write)
{
	ListCell *cell;

	if (batches != NIL &&
		((PendingBatch *) llast(batches))->subtransaction != GetCurrentSubTransactionId())
		pending_flush();
	foreach(cell, batches)
	{
		if (((PendingBatch *) lfirst(cell))->relation_id == RelationGetRelid(relation))
			return lfirst(cell);
	}
	return create_batch(RelationGetRelid(relation), write);
}

MemoryContext
pending_memory(const PendingBatch *batch)
{
	return batch->context;
}

void
pending_add(PendingBatch *batch, Entry entry)
{
	size_t bytes = node_values_size(&entry);

	if (batch->count == batch->capacity)
	{
		batch->capacity *= 2;
		batch->entries = repalloc(batch->entries, batch->capacity * sizeof(Entry));
	}
	batch->entries[batch->count] = entry;
	batch->bytes += bytes;
	total_bytes += bytes;
	total_count++;
	if (++batch->count == BATCH_ROWS || batch->bytes >= BATCH_BYTES)
		write_batch(batch);
	else if (total_count >= MOST_FULL_BATCHES * BATCH_ROWS ||
			 total_bytes >= MOST_FULL_BATCHES * BATCH_BYTES)
		pending_flush();
}

void
pending_flush(void)
{
	while (batches != NIL)
		write_batch(llast(batches));
}

/* Logical replication changes rows outside any statement. */
static void
end_transaction(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE)
		pending_flush();
	batches = NIL;
	total_count = 0;
	total_bytes = 0;
}

static void
end_subtransaction(SubXactEvent event, SubTransactionId ending, SubTransactionId parent,
				   void *argument)
{
	while (event == SUBXACT_EVENT_ABORT_SUB && batches != NIL &&
		   ((PendingBatch *) llast(batches))->subtransaction >= ending)
		discard_batch(llast(batches));
}

static void
executor_run(QueryDesc *query, ScanDirection direction, EXECUTOR_RUN_PARAMETERS)
{
	pending_flush();
	(previous_executor_run ? previous_executor_run : standard_ExecutorRun)(query, direction,
																		   EXECUTOR_RUN_ARGUMENTS);
}

/* So that a row that cannot be written fails the statement that made it. */
static void
executor_finish(QueryDesc *query)
{
	(previous_executor_finish ? previous_executor_finish : standard_ExecutorFinish)(query);
	pending_flush();
}

void
pending_init(void)
{
	previous_executor_run = ExecutorRun_hook;
	ExecutorRun_hook = executor_run;
	previous_executor_finish = ExecutorFinish_hook;
	ExecutorFinish_hook = executor_finish;
	RegisterXactCallback(end_transaction, NULL);
	RegisterSubXactCallback(end_subtransaction, NULL);
}
