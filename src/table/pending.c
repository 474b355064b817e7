/*
 * pending.c
 *	  Gathers the rows that a statement adds to views, to write them in batches.
 *
 * A statement cannot see its own rows, but one that it starts, from a function or a trigger, can.
 * So every statement flushes as it starts. The rows keep the xid of the one that made them.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "pgstat.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "lsm/node.h"
#include "matview/pending.h"
#include "table/insert.h"
#include "table/row.h"
#include "table/scratch.h"

#define BATCH_ROWS 2000
#define BATCH_BYTES ((size_t) 1024 * 1024)

typedef struct Batch
{
	MemoryContext context;
	Oid view_id;
	SubTransactionId subtransaction;
	bool being_written;

	RowConverter converter;
	Entry *entries;
	int capacity;
	int count;
	size_t bytes;
} Batch;

/* At most one for each view, and all of one subtransaction. */
static List *batches;

static void
discard_batch(Batch *batch)
{
	batches = list_delete_ptr(batches, batch);
	MemoryContextDelete(batch->context);
}

static void
write_batch(Batch *batch)
{
	Relation view = table_open(batch->view_id, RowExclusiveLock);
	MemoryContext caller;

	/* A subtransaction caught the error, but its rollback did not take back the rows written. */
	if (batch->being_written)
		ereport(ERROR, (errcode(ERRCODE_IN_FAILED_SQL_TRANSACTION),
						errmsg("could not maintain materialized view \"%s\"",
							   RelationGetRelationName(view)),
						errdetail("A function that the statement called caught the error from "
								  "writing its earlier rows.")));
	batch->being_written = true;

	caller = scratch_enter();
	insert_entries(wide_table_get_for_write(view), batch->entries, batch->count,
				   palloc(batch->count));
	scratch_leave(caller);
	pgstat_count_heap_insert(view, batch->count);
	table_close(view, NoLock);
	discard_batch(batch);
}

static Batch *
create_batch(Oid view_id)
{
	MemoryContext context =
		AllocSetContextCreate(TopTransactionContext, "widecol view rows", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Batch *batch = palloc0(sizeof(Batch));

	batch->context = context;
	batch->view_id = view_id;
	batch->subtransaction = GetCurrentSubTransactionId();
	batch->capacity = 1;
	batch->entries = palloc(sizeof(Entry));
	MemoryContextSwitchTo(TopTransactionContext);
	batches = lappend(batches, batch);
	MemoryContextSwitchTo(caller);
	return batch;
}

static Batch *
batch_of(Oid view_id)
{
	ListCell *cell;

	if (batches != NIL &&
		((Batch *) llast(batches))->subtransaction != GetCurrentSubTransactionId())
		pending_flush();
	foreach(cell, batches)
	{
		if (((Batch *) lfirst(cell))->view_id == view_id)
			return lfirst(cell);
	}
	return create_batch(view_id);
}

CommandId
writing_command_id(void)
{
	CommandId latest = GetCurrentCommandId(true);

	return ActiveSnapshotSet() ? GetActiveSnapshot()->curcid : latest;
}

void
pending_add(Relation view, TupleTableSlot *row)
{
	WideTable *table = wide_table_get_for_write(view);
	Batch *batch = batch_of(RelationGetRelid(view));
	MemoryContext caller = MemoryContextSwitchTo(batch->context);
	Entry *entry;

	if (batch->converter.table != table || batch->converter.descriptor != RelationGetDescr(view))
		row_converter_init(&batch->converter, table, RelationGetDescr(view), true);
	if (batch->count == batch->capacity)
	{
		batch->capacity *= 2;
		batch->entries = repalloc(batch->entries, batch->capacity * sizeof(Entry));
	}
	entry = &batch->entries[batch->count];
	*entry = row_convert(&batch->converter, row, GetCurrentTransactionId(), writing_command_id());
	MemoryContextSwitchTo(caller);

	batch->bytes += node_values_size(entry);
	if (++batch->count == BATCH_ROWS || batch->bytes >= BATCH_BYTES)
		write_batch(batch);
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
}

static void
end_subtransaction(SubXactEvent event, SubTransactionId ending, SubTransactionId parent,
				   void *argument)
{
	while (event == SUBXACT_EVENT_ABORT_SUB && batches != NIL &&
		   ((Batch *) llast(batches))->subtransaction >= ending)
		discard_batch(llast(batches));
}

void
pending_init(void)
{
	RegisterXactCallback(end_transaction, NULL);
	RegisterSubXactCallback(end_subtransaction, NULL);
}
