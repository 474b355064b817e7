/*
 * claim.c
 *	  Wins the right to change or lock a row version.
 *
 * A lock belongs to the chain and not to one version, so it carries forward over the updates that
 * it does not conflict with. An uncommitted version or tombstone is its writer's lock.
 */
#include "postgres.h"

#include "access/xact.h"
#include "common/hashfn.h"
#include "storage/lmgr.h"

#include "base/compat.h"
#include "storage/file.h"
#include "table/claim.h"
#include "table/lock_slot.h"
#include "table/probe.h"
#include "table/row.h"

#define LOCK_MODES (LockTupleExclusive + 1)

typedef struct Change
{
	bool exists;
	Entry entry; /* its position and successor are copies */
	WriterState state;
} Change;

/* What a chain holds above one version, aborted entries aside. */
typedef struct History
{
	Change version;
	Change next;
	Change next_exclusive; /* the first change since the version that FOR KEY SHARE minds */
	TransactionId holders[LOCK_MODES]; /* for each mode, some other running locker */
	int strongest_held;
	bool involves_us;
	uint64 next_generation;
} History;

static bool
modes_conflict(LockTupleMode a, LockTupleMode b)
{
	static_assert(LockTupleKeyShare == 0 && LockTupleExclusive == 3, "modes grow stronger");
	return a + b >= LockTupleExclusive;
}

static Change
change_at(Merge *merge, WriterState state)
{
	Change change = {.exists = true, .state = state};

	block_get_header(merge->block, merge->row, &change.entry);
	change.entry.position = position_copy(change.entry.position);
	if (change.entry.successor != NULL)
		change.entry.successor = position_pack(position_unpack(change.entry.successor));
	return change;
}

static void
note_lock(History *history, RowLock lock)
{
	history->involves_us |= lock.state == WRITER_IS_US;
	if (lock.state == WRITER_IS_US)
		history->strongest_held = Max(history->strongest_held, (int) lock.mode);
	else if (lock.state == WRITER_RUNNING)
		history->holders[lock.mode] = lock.xid;
}

/* A range tombstone comes after all the entries that it covers. */
static void
note_deletion(History *history, Merge *merge)
{
	Change change = {.exists = true};
	const Deletion *deletion = merge_deletion(merge, &change.state);

	if (deletion == NULL)
		return;
	change.entry = (Entry) {.kind = ENTRY_DELETE, .xid = deletion->xid, .cid = deletion->cid};
	history->involves_us |= change.state == WRITER_IS_US;
	if (!history->next.exists)
		history->next = change;
	if (!history->next_exclusive.exists)
		history->next_exclusive = change;
}

/* Puts the probe at the first entry of a version's chain. NULL if it has none. */
static Merge *
enter_chain(WideTable *table, const Position *version, const Manifest *current)
{
	Merge *merge = current ? probe_resume_at(table, version, current) : NULL;

	if (merge != NULL && merge_heads_chain(merge, current))
		return merge;
	merge = probe_seek(table, version, position_chain_length(version), false);
	return merge_next(merge) ? merge : NULL;
}

/* Leaves the probe at the version, if it exists. "current" is the range's manifest, or NULL. */
static History
read_history(WideTable *table, const Position *version, const Manifest *current)
{
	Merge *merge = enter_chain(table, version, current);
	History history = {.strongest_held = -1};

	for (bool more = merge != NULL; more; more = merge_next(merge))
	{
		WriterState state = writer_state(merge_xid(merge));
		int order = position_compare(merge_position(merge), version);

		history.involves_us |= state == WRITER_IS_US;
		if (merge_kind(merge) == ENTRY_LOCK)
		{
			uint64 mode = position_generation(merge_position(merge)) % LOCK_MODES;

			note_lock(&history, (RowLock) {merge_xid(merge), state, (LockTupleMode) mode});
			continue;
		}

		history.next_generation =
			Max(history.next_generation, position_generation(merge_position(merge)) + 1);
		if (order == 0 && kind_is_version(merge_kind(merge)))
		{
			history.version = change_at(merge, state);
			note_deletion(&history, merge);
		}
		if (order >= 0)
			break;
		if (state == WRITER_ABORTED)
			continue;
		history.next = change_at(merge, state);
		if (merge_kind(merge) != ENTRY_UPDATE)
			history.next_exclusive = history.next;
	}
	return history;
}

/* Copies the key columns of the version that the probe is at. False if it has just gone. */
static bool
read_key(WideTable *table, Entry *key)
{
	Merge *merge = probe_get(table)->merge;

	if (!merge_load(merge, table->key_columns))
		return false;

	*key = row_copy_key(table, merge->block, merge->row);
	return true;
}

static TM_Result
report_change(const Change *change, Claim *claim)
{
	const Entry *entry = &change->entry;

	claim->change = entry->kind;
	claim->change_xid = entry->xid;
	claim->change_cid = entry->cid;
	if (entry->kind == ENTRY_REKEY)
		claim->successor = position_unpack(entry->successor);
	else if (kind_is_version(entry->kind))
		claim->successor = entry->position;
	return entry->kind == ENTRY_DELETE ? TM_Deleted : TM_Updated;
}

static bool
is_visible_to(Relation relation, Snapshot snapshot, const Entry *entry)
{
	Viewpoint viewpoint = {.relation = relation, .snapshot = snapshot};

	return viewpoint_sees(&viewpoint, entry->xid, entry->cid, entry->kind);
}

/* TM_BeingModified comes with the transaction to wait for. */
static TM_Result
judge(WideTable *table, const ClaimRequest *request, const History *history, Claim *claim,
	  TransactionId *blocker)
{
	const Change *version = &history->version;
	const Change *next = &history->next;
	const Change *obstacle = claim->mode == LockTupleKeyShare ? &history->next_exclusive : next;

	if (version->state == WRITER_RUNNING || version->state == WRITER_ABORTED ||
		(version->state == WRITER_IS_US && version->entry.cid >= request->cid))
		return TM_Invisible;

	if (next->exists && next->state == WRITER_IS_US)
	{
		report_change(next, claim);
		return next->entry.cid >= request->cid ? TM_SelfModified : TM_Invisible;
	}
	if (obstacle->exists && obstacle->state == WRITER_RUNNING)
	{
		*blocker = obstacle->entry.xid;
		return TM_BeingModified;
	}
	if (obstacle->exists)
		return report_change(next, claim);

	for (int mode = 0; mode < LOCK_MODES; mode++)
		if (TransactionIdIsValid(history->holders[mode]) && modes_conflict(mode, claim->mode))
		{
			*blocker = history->holders[mode];
			return TM_BeingModified;
		}

	if (request->crosscheck &&
		!is_visible_to(table->relation, request->crosscheck, &version->entry))
		return report_change(version, claim);
	return TM_Ok;
}

/* Takes the append lock, and keeps it only with TM_Ok. */
static TM_Result
try_claim(WideTable *table, const ClaimRequest *request, Claim *claim, TransactionId *blocker,
		  bool *involves_us)
{
	KeySlice chain = position_slice(request->version, position_chain_length(request->version));
	TM_Result result = TM_Invisible;
	History history;
	RowLock lock;

	append_begin(&claim->append, table, request->version->data, request->version->length);
	history = read_history(table, request->version, &claim->append.manifest);
	if (lock_slot_find(&claim->append.tree, &chain, &lock))
		note_lock(&history, lock);
	if (history.version.exists && read_key(table, &claim->key))
	{
		if (request->replacement &&
			probe_current_differs(table, request->replacement, table->key_columns))
			claim->mode = LockTupleExclusive;
		result = judge(table, request, &history, claim, blocker);
	}
	*involves_us = history.involves_us;
	if (result != TM_Ok)
	{
		append_cancel();
		return result;
	}

	/* No one else can reach a row that we inserted. */
	claim->strongest_held = history.strongest_held;
	if (history.version.state == WRITER_IS_US && history.version.entry.kind == ENTRY_INSERT)
		claim->strongest_held = LockTupleExclusive;
	position_set_version(claim->key.position, position_tiebreaker(request->version),
						 history.next_generation);
	claim->key.xid = GetCurrentTransactionId();
	claim->key.cid = request->cid;
	return TM_Ok;
}

/* Waiters line up behind this lock, so that they get the row in the order they came. */
static ItemPointerData
queue_of(const Position *version)
{
	ItemPointerData name;

	ItemPointerSet(&name, hash_bytes((const uint8 *) version->data, position_chain_length(version)),
				   LOCK_ROW_QUEUE);
	return name;
}

static LOCKMODE
queue_mode(LockTupleMode mode)
{
	static const LOCKMODE modes[LOCK_MODES] = {AccessShareLock, RowShareLock, ExclusiveLock,
											   AccessExclusiveLock};

	return modes[mode];
}

static TM_Result
refuse_to_wait(Relation relation, LockWaitPolicy policy)
{
	if (policy == LockWaitError)
		ereport(ERROR, (errcode(ERRCODE_LOCK_NOT_AVAILABLE),
						errmsg("could not obtain lock on row in relation \"%s\"",
							   RelationGetRelationName(relation))));
	return TM_WouldBlock;
}

TM_Result
claim_version(WideTable *table, const ClaimRequest *request, Claim *claim)
{
	ItemPointerData queue;
	bool queued = false;
	TM_Result result;

	/* Assigning an xid takes a lock, which should not wait under the append lock. */
	(void) GetCurrentTransactionId();
	claim->mode = request->mode;
	claim->change = ENTRY_DELETE;
	claim->change_xid = InvalidTransactionId;
	claim->successor = NULL;

	for (;;)
	{
		TransactionId blocker = InvalidTransactionId;
		bool involves_us;

		result = try_claim(table, request, claim, &blocker, &involves_us);
		if (result != TM_BeingModified)
			break;
		if (request->wait_policy != LockWaitBlock)
		{
			if (ConditionalXactLockTableWait(blocker, false))
				continue;
			return refuse_to_wait(table->relation, request->wait_policy);
		}

		/* Those in the queue may be waiting for us, if we already have a hold on the row. */
		if (!queued && !involves_us)
		{
			queue = queue_of(request->version);
			LockTuple(table->relation, &queue, queue_mode(claim->mode));
			queued = true;
		}
		XactLockTableWait(blocker, NULL, NULL, XLTW_None);
	}

	if (queued)
		UnlockTuple(table->relation, &queue, queue_mode(claim->mode));
	return result;
}

TM_Result
claim_follow_own_changes(WideTable *table, Claim *claim)
{
	while (claim->successor != NULL)
	{
		History history = read_history(table, claim->successor, NULL);

		if (!history.next.exists)
			return TM_SelfModified;
		claim->successor = NULL;
		report_change(&history.next, claim);
	}
	return claim->change == ENTRY_MOVE ? TM_Updated : TM_Deleted;
}
