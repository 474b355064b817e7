/*
 * view_rows.c
 *	  Finds, replaces and removes a view's rows by their key.
 *
 * The key includes the base's primary key. So it names one row, and whoever has changed that row
 * of the base has the view's row to itself: the latest version is the right one at any isolation
 * level, and there is never anyone to wait for.
 */
#include "postgres.h"

#include "access/xact.h"
#include "pgstat.h"
#include "utils/snapmgr.h"

#include "base/compat.h"
#include "matview/projection.h"
#include "matview/view_rows.h"
#include "table/handle.h"
#include "table/insert.h"
#include "table/modify.h"
#include "table/pending.h"
#include "table/probe.h"
#include "table/row.h"
#include "table/scratch.h"

/* A row that leaves a key and returns starts a new chain each time, so the last is likeliest. */
static const Position *
find_visible(WideTable *table, const Position *key, Snapshot snapshot)
{
	int key_length = position_key_length(key);
	const Position *found;
	Merge *merge;

	if (!ring_is_stored(table->ring))
		return NULL;
	merge = probe_seek(table, key, key_length, true);
	if (!merge_next(merge))
		return NULL;
	found = probe_find_visible(table, position_copy(merge_position(merge)),
							   position_chain_length(key), snapshot);
	return found != NULL ? found : probe_find_visible(table, key, key_length, snapshot);
}

Position *
view_row_find(Relation view, TupleTableSlot *row, Snapshot snapshot)
{
	MemoryContext caller = scratch_enter();
	WideTable *table = wide_table_get(view);
	const Position *key = row_entries_create(table, &row, 1, InvalidTransactionId, 0)->position;
	const Position *found = find_visible(table, key, snapshot);

	scratch_leave(caller);
	return found != NULL ? position_copy(found) : NULL;
}

/* That of the statement that writes the base. Functions that it calls may have moved on. */
static CommandId
writing_command_id(void)
{
	CommandId latest = GetCurrentCommandId(true);

	return ActiveSnapshotSet() ? GetActiveSnapshot()->curcid : latest;
}

static void
write_rows(Relation view, const Entry *entries, int count)
{
	MemoryContext caller = scratch_enter();

	insert_entries(wide_table_get_for_write(view), entries, count, palloc(count));
	scratch_leave(caller);
	pgstat_count_heap_insert(view, count);
}

void
view_row_add(Relation view, TupleTableSlot *row)
{
	WideTable *table = wide_table_get_for_write(view);
	PendingBatch *batch = pending_batch(view, write_rows);
	MemoryContext caller = MemoryContextSwitchTo(pending_memory(batch));
	RowConverter converter;
	Entry entry;

	row_converter_init(&converter, table, RelationGetDescr(view), true);
	row_convert(&converter, row, GetCurrentTransactionId(), writing_command_id(), &entry);
	MemoryContextSwitchTo(caller);
	pending_add(batch, entry);
}

[[noreturn]] static void
report_divergence(Relation view)
{
	ereport(ERROR, (errcode(ERRCODE_DATA_CORRUPTED),
					errmsg("materialized view \"%s\" does not match its base table",
						   RelationGetRelationName(view)),
					errdetail("A function in its query may no longer give the results it gave."),
					errhint("Use the REFRESH MATERIALIZED VIEW command.")));
}

static bool
version_differs(Relation view, const Position *version, TupleTableSlot *row)
{
	MemoryContext caller = scratch_enter();
	WideTable *table = wide_table_get(view);
	bool differs =
		probe_differs(table, version, row_entries_create(table, &row, 1, InvalidTransactionId, 0),
					  table->all_columns);

	scratch_leave(caller);
	return differs;
}

static ItemPointerData
locate(Relation view, TupleTableSlot *row)
{
	const Position *version = view_row_find(view, row, SnapshotSelf);
	ItemPointerData handle;

	if (version == NULL)
	{
		pending_flush();
		version = view_row_find(view, row, SnapshotSelf);
	}
	if (version == NULL || version_differs(view, version, row))
		report_divergence(view);
	handle_assign(view, version, HANDLES_PRIVATE, &handle);
	return handle;
}

static bool
keys_match(Relation view, TupleTableSlot *first, TupleTableSlot *second)
{
	const KeyLayout *layout = &wide_table_get(view)->ring->layout;

	for (int i = 0; i < layout->ncolumns; i++)
		if (!view_values_match(first, second, layout->columns[i].attnum))
			return false;
	return true;
}

/* Replaces the row if its key stays, else deletes it. Says whether "new_row" was written. */
static bool
supersede(Relation view, TupleTableSlot *old_row, TupleTableSlot *new_row)
{
	ItemPointerData handle = locate(view, old_row);
	CommandId cid = writing_command_id();
	bool in_place = new_row != NULL && keys_match(view, old_row, new_row);
	TM_FailureData failure;
	LockTupleMode mode;
	TU_UpdateIndexes update_indexes;
	TM_Result result;

	if (in_place)
		result = modify_update(view, &handle, new_row, cid, SnapshotSelf, InvalidSnapshot, true,
							   &failure, &mode, &update_indexes);
	else
		result =
			modify_delete(view, &handle, cid, SnapshotSelf, InvalidSnapshot, true, &failure, false);
	if (result != TM_Ok)
		report_divergence(view);
	return in_place;
}

void
view_row_change(Relation view, TupleTableSlot *old_row, TupleTableSlot *new_row)
{
	bool written;

	if (old_row != NULL && new_row != NULL && view_rows_match(old_row, new_row))
		return;
	written = old_row != NULL && supersede(view, old_row, new_row);
	if (new_row != NULL && !written)
		view_row_add(view, new_row);
}
