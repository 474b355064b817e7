/*
 * table_am.c
 *	  The table access method.
 */
#include "postgres.h"

#include "am/fetch_row.h"
#include "am/hollow_index.h"
#include "am/index_build.h"
#include "am/plain_scan.h"
#include "am/relation_file.h"
#include "am/vacuum.h"
#include "base/compat.h"
#include "table/handle.h"
#include "table/insert.h"
#include "table/insert_buffer.h"
#include "table/modify.h"
#include "table/row.h"
#include "table/unique.h"

SQL_FUNCTION(widecol_handler);

static const TupleTableSlotOps *
slot_callbacks(Relation relation)
{
	return row_slot_ops();
}

/* A duplicate is reported when the caller goes on to the index, which names COPY's right line. */
static void
multi_insert(Relation relation, TupleTableSlot **slots, int count, CommandId cid, int options,
			 struct BulkInsertStateData *state)
{
	insert_buffer_interrupt();
	insert_rows(relation, slots, count, cid);
	hollow_index_take_over(relation);
}

static void
tuple_insert(Relation relation, TupleTableSlot *slot, CommandId cid, int options,
			 struct BulkInsertStateData *state)
{
	if (!insert_buffer_add(relation, slot, cid))
		insert_rows(relation, &slot, 1, cid);
	if (handle_is_duplicate(&slot->tts_tid))
		report_duplicate_row(relation, slot->tts_values, slot->tts_isnull);
	hollow_index_take_over(relation);
}

/* A row whose primary key is taken is never written, so no one waits for a token. */
static void
tuple_insert_speculative(Relation relation, TupleTableSlot *slot, CommandId cid, int options,
						 struct BulkInsertStateData *state, uint32 token)
{
	multi_insert(relation, &slot, 1, cid, options, state);
}

static void
tuple_complete_speculative(Relation relation, TupleTableSlot *slot, uint32 token, bool succeeded)
{
	bool written = !handle_is_duplicate(&slot->tts_tid);

	if (succeeded && !written)
		elog(ERROR, "no index of table \"%s\" reported a duplicate key",
			 RelationGetRelationName(relation));
	if (!succeeded && written)
		modify_withdraw(relation, slot);
}

static TM_Result
tuple_update(Relation relation, ItemPointer handle, TupleTableSlot *slot, CommandId cid,
			 Snapshot snapshot, Snapshot crosscheck, bool wait, TM_FailureData *failure,
			 LockTupleMode *mode, TU_UpdateIndexes *update_indexes)
{
	TM_Result result = modify_update(relation, handle, slot, cid, snapshot, crosscheck, wait,
									 failure, mode, update_indexes);

	if (*update_indexes != TU_None)
		hollow_index_take_over(relation);
	return result;
}

static bool
needs_toast_table(Relation relation)
{
	return false;
}

/* PostgreSQL requires this, but has no way to call it. */
static TransactionId
index_delete_tuples(Relation relation, TM_IndexDeleteOp *operation)
{
	elog(ERROR, "a widecol table's index has no tuples to delete");
}

const TableAmRoutine wide_table_routine = {
	.type = T_TableAmRoutine,
	.slot_callbacks = slot_callbacks,

	.scan_begin = plain_scan_begin,
	.scan_end = plain_scan_end,
	.scan_rescan = plain_scan_rescan,
	.scan_getnextslot = plain_scan_next,
	.scan_analyze_next_block = analyze_next_block,
	.scan_analyze_next_tuple = analyze_next_tuple,
	.scan_sample_next_block = plain_scan_sample_block,
	.scan_sample_next_tuple = plain_scan_sample_row,
	.parallelscan_estimate = table_block_parallelscan_estimate,
	.parallelscan_initialize = table_block_parallelscan_initialize,
	.parallelscan_reinitialize = table_block_parallelscan_reinitialize,

	.index_fetch_begin = hollow_fetch_begin,
	.index_fetch_reset = hollow_fetch_reset,
	.index_fetch_end = hollow_fetch_end,
	.index_fetch_tuple = hollow_fetch_tuple,
	.index_build_range_scan = index_build_scan,
	.index_validate_scan = index_build_concurrently,
	.index_delete_tuples = index_delete_tuples,

	.tuple_fetch_row_version = fetch_row_version,
	.tuple_tid_valid = fetch_tid_valid,
	.tuple_get_latest_tid = fetch_latest_tid,
	.tuple_satisfies_snapshot = fetch_satisfies_snapshot,

	.tuple_insert = tuple_insert,
	.tuple_insert_speculative = tuple_insert_speculative,
	.tuple_complete_speculative = tuple_complete_speculative,
	.multi_insert = multi_insert,
	.tuple_delete = modify_delete,
	.tuple_update = tuple_update,
	.tuple_lock = modify_lock,

	.relation_set_new_filelocator = relation_file_create,
	.relation_nontransactional_truncate = relation_file_truncate,
	.relation_copy_data = relation_file_copy,
	.relation_copy_for_cluster = vacuum_copy_table,
	.relation_vacuum = vacuum_table,
	.relation_size = table_block_relation_size,
	.relation_needs_toast_table = needs_toast_table,
	.relation_estimate_size = relation_file_estimate,
};

Datum
widecol_handler(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(&wide_table_routine);
}
