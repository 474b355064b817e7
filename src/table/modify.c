/*
 * modify.c
 *	  Updates, deletes and locks rows.
 */
#include "postgres.h"

#include "access/xact.h"
#include "pgstat.h"

#include "base/compat.h"
#include "table/claim.h"
#include "table/handle.h"
#include "table/insert.h"
#include "table/lock_slot.h"
#include "table/modify.h"
#include "table/probe.h"
#include "table/row.h"
#include "table/scratch.h"
#include "table/unique.h"

static Position *
version_of(Relation relation, ItemPointer handle)
{
	Position *version = handle_resolve(relation, handle);

	if (version == NULL)
		elog(ERROR, "ctid belongs to a table other than \"%s\"", RelationGetRelationName(relation));
	return version;
}

static void
describe_failure(Relation relation, ItemPointer handle, TM_Result result, const Claim *claim,
				 TM_FailureData *failure)
{
	failure->xmax = claim->change_xid;
	failure->cmax = result == TM_SelfModified ? claim->change_cid : InvalidCommandId;
	if (claim->change == ENTRY_MOVE)
		ItemPointerSetMovedPartitions(&failure->ctid);
	else if (claim->successor != NULL)
		handle_assign(relation, claim->successor, handle_use_for_write(HANDLES_PRIVATE),
					  &failure->ctid);
	else
		failure->ctid = *handle;
}

static TM_Result
claim_for_change(WideTable *table, ItemPointer handle, const ClaimRequest *request, Claim *claim,
				 TM_FailureData *failure)
{
	TM_Result result = claim_version(table, request, claim);

	if (result == TM_Invisible)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						request->replacement ? errmsg("attempted to update invisible tuple")
											 : errmsg("attempted to delete invisible tuple")));
	if (result != TM_Ok)
		describe_failure(table->relation, handle, result, claim, failure);
	return result == TM_WouldBlock ? TM_BeingModified : result;
}

static void
finish_with_lock(Claim *claim)
{
	Entry lock = claim->key;

	if (claim->strongest_held >= (int) claim->mode ||
		lock_slot_take(&claim->append.tree, lock.position, claim->mode))
	{
		append_cancel();
		return;
	}
	lock.kind = ENTRY_LOCK;
	lock.position = position_copy(lock.position);
	position_set_version(lock.position, position_tiebreaker(lock.position),
						 FIRST_LOCK_GENERATION | ((uint64) lock.xid << LOCK_MODE_BITS) |
							 claim->mode);
	append_finish(&claim->append, &lock, 1);
}

TM_Result
modify_delete(Relation relation, ItemPointer handle, CommandId cid, Snapshot snapshot,
			  Snapshot crosscheck, bool wait, TM_FailureData *failure, bool changing_partition)
{
	MemoryContext caller = scratch_enter();
	WideTable *table = wide_table_get_for_write(relation);
	ClaimRequest request = {.version = version_of(relation, handle),
							.cid = cid,
							.mode = LockTupleExclusive,
							.wait_policy = wait ? LockWaitBlock : LockWaitSkip,
							.crosscheck = crosscheck};
	Claim claim;
	TM_Result result = claim_for_change(table, handle, &request, &claim, failure);

	if (result == TM_Ok)
	{
		claim.key.kind = changing_partition ? ENTRY_MOVE : ENTRY_DELETE;
		lock_slot_supersede(&claim.append.tree, claim.key.position);
		append_finish(&claim.append, &claim.key, 1);
		pgstat_count_heap_delete(relation);
	}
	scratch_leave(caller);
	return result;
}

void
modify_withdraw(Relation relation, TupleTableSlot *slot)
{
	MemoryContext caller = scratch_enter();
	WideTable *table = wide_table_get_for_write(relation);
	Entry *row = row_entries_create(table, &slot, 1, InvalidTransactionId, FirstCommandId);

	/* A tombstone that is frozen from the start is seen by all at once. */
	row->position = version_of(relation, &slot->tts_tid);
	append_tombstone(table, *row, InvalidTransactionId, FirstCommandId);
	pgstat_count_heap_delete(relation);
	scratch_leave(caller);
}

static void
update_in_chain(Claim *claim, Entry *row)
{
	bool exclusive = Max((int) claim->mode, claim->strongest_held) == LockTupleExclusive;

	row->position = claim->key.position;
	row->kind = exclusive ? ENTRY_EXCLUSIVE_UPDATE : ENTRY_UPDATE;
	lock_slot_supersede(&claim->append.tree, row->position);
	append_finish(&claim->append, row, 1);
}

/*
 * The tombstone names the new row, which may be in another range and may have to wait for its key.
 * So the old row is locked first, which keeps its chain as it is until the tombstone goes in.
 */
static void
update_to_new_key(WideTable *table, Claim *claim, Entry *row)
{
	bool duplicate;

	finish_with_lock(claim);
	insert_entries(table, row, 1, &duplicate);
	if (duplicate)
		report_duplicate_row(table->relation, row->values, row->nulls);

	claim->key.kind = ENTRY_REKEY;
	claim->key.successor = position_pack(row->position);
	append_begin(&claim->append, table, claim->key.position->data, claim->key.position->length);
	append_finish(&claim->append, &claim->key, 1);
}

TM_Result
modify_update(Relation relation, ItemPointer handle, TupleTableSlot *slot, CommandId cid,
			  Snapshot snapshot, Snapshot crosscheck, bool wait, TM_FailureData *failure,
			  LockTupleMode *mode, TU_UpdateIndexes *update_indexes)
{
	TransactionId xid = GetCurrentTransactionId();
	MemoryContext caller = scratch_enter();
	WideTable *table = wide_table_get_for_write(relation);
	Entry *row = row_entries_create(table, &slot, 1, xid, cid);
	ClaimRequest request = {.version = version_of(relation, handle),
							.cid = cid,
							.mode = LockTupleNoKeyExclusive,
							.wait_policy = wait ? LockWaitBlock : LockWaitSkip,
							.replacement = row,
							.crosscheck = crosscheck};
	bool indexed = table->indexed_columns != NULL;
	bool reindex;
	Claim claim;
	TM_Result result;

	/* Index entries name the chain, and serve each version of it that has the same values. */
	reindex = indexed && probe_differs(table, request.version, row, table->indexed_columns);
	if (reindex && probe_differs(table, request.version, row, table->unique_columns))
		request.mode = LockTupleExclusive;
	result = claim_for_change(table, handle, &request, &claim, failure);
	*mode = claim.mode;

	if (result == TM_Ok)
	{
		if (table->ring->layout.ncolumns == 0 ||
			positions_share_key(row->position, request.version))
			update_in_chain(&claim, row);
		else
		{
			update_to_new_key(table, &claim, row);
			reindex = indexed;
		}
		row_slot_set_written(slot, table, row);
		pgstat_count_heap_update(relation, false, false);
	}
	*update_indexes = reindex && result == TM_Ok ? TU_All : TU_None;
	scratch_leave(caller);
	return result;
}

/* Leaves the request at the last version that it tried. */
static TM_Result
claim_latest(WideTable *table, ClaimRequest *request, Claim *claim, bool *traversed)
{
	for (;;)
	{
		TM_Result result = claim_version(table, request, claim);

		if (result == TM_SelfModified && *traversed)
			result = claim_follow_own_changes(table, claim);
		if (result != TM_Updated)
			return result;
		if (claim->change == ENTRY_MOVE)
			ereport(ERROR,
					(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
					 errmsg("tuple to be locked was already moved to another partition due to "
							"concurrent update")));
		request->version = claim->successor;
		*traversed = true;
	}
}

TM_Result
modify_lock(Relation relation, ItemPointer handle, Snapshot snapshot, TupleTableSlot *slot,
			CommandId cid, LockTupleMode mode, LockWaitPolicy wait_policy, uint8 flags,
			TM_FailureData *failure)
{
	MemoryContext caller = scratch_enter();
	WideTable *table = wide_table_get_for_write(relation);
	ClaimRequest request = {.version = version_of(relation, handle),
							.cid = cid,
							.mode = mode,
							.wait_policy = wait_policy};
	ItemPointerData latest = *handle; /* "handle" may point into the slot */
	Claim claim;
	TM_Result result;

	failure->traversed = false;
	if (flags & TUPLE_LOCK_FLAG_FIND_LAST_VERSION)
		result = claim_latest(table, &request, &claim, &failure->traversed);
	else
		result = claim_version(table, &request, &claim);
	if (result == TM_Ok)
		finish_with_lock(&claim);

	if (failure->traversed)
		handle_assign(relation, request.version, handle_use_for_write(HANDLES_PRIVATE), &latest);
	describe_failure(relation, &latest, result, &claim, failure);

	/* ON CONFLICT looks at the row even when it is told that it is invisible. */
	if ((result == TM_Ok || result == TM_Invisible) && !probe_fetch(table, request.version, slot))
		elog(ERROR, "could not fetch the row to be locked in \"%s\"",
			 RelationGetRelationName(relation));
	slot->tts_tid = *handle = latest;
	scratch_leave(caller);
	return result;
}
