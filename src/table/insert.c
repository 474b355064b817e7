/*
 * insert.c
 *	  Starts new chains, and keeps a primary key unique.
 *
 * Checking a key and appending its entry happen under the range's append lock, so of two writers
 * of one key the second always finds the first's entry.
 */
#include "postgres.h"

#include "access/xact.h"
#include "pgstat.h"
#include "port/pg_bitutils.h"
#include "storage/lmgr.h"

#include "lsm/presence.h"
#include "mvcc/predicate.h"
#include "table/append.h"
#include "table/handle.h"
#include "table/insert.h"
#include "table/probe.h"
#include "table/row.h"
#include "table/scratch.h"

#define NO_ENTRY (-1)

typedef struct KeyCheck
{
	bool taken;
	TransactionId wait_for; /* a transaction whose outcome decides it */
} KeyCheck;

/* Inserts for one range, no more than make one batch of its log. */
typedef struct InsertBatch
{
	int count;
	Entry *entries;
	const int *origins;
	bool *duplicate; /* by origin */
} InsertBatch;

/* Without a primary key, a new row goes after all those with the same key. */
static void
take_next_tiebreaker(WideTable *table, Position *position)
{
	Merge *merge = probe_seek(table, position, position_key_length(position), true);

	if (merge_next(merge))
		position_set_version(position, position_tiebreaker(merge_position(merge)) + 1, 0);
}

/*
 * Looks at the newest entry that counts in each chain of the key. If the key is free, the row
 * continues a chain that is dead to all, or else starts another: an old snapshot must go on
 * seeing a deleted row beside the new one that its own transaction inserts.
 */
static KeyCheck
check_unique_key(WideTable *table, Position *position)
{
	Merge *merge = probe_seek(table, position, position_key_length(position), false);
	uint64 tiebreaker = 0;
	uint64 generation = 0;
	uint64 chain_end = 0;
	bool reusing = false;

	while (merge_next(merge))
	{
		const Position *found = merge_position(merge);
		WriterState state;

		if (merge->starts_chain)
		{
			chain_end = 0;
			tiebreaker = reusing ? tiebreaker : position_tiebreaker(found) + 1;
		}
		if (merge_kind(merge) == ENTRY_LOCK)
			continue;
		chain_end = Max(chain_end, position_generation(found) + 1);
		state = writer_state(merge_xid(merge));

		if (state == WRITER_RUNNING)
			return (KeyCheck) {.wait_for = merge_xid(merge)};
		if (state != WRITER_ABORTED && kind_is_version(merge_kind(merge)))
		{
			const Deletion *deletion = merge_deletion(merge, &state);

			if (deletion == NULL)
				return (KeyCheck) {.taken = true};
			if (state == WRITER_RUNNING)
				return (KeyCheck) {.wait_for = deletion->xid};
			merge_skip_prefix(merge, position_chain_length(found));
			continue;
		}
		if (state == WRITER_ABORTED && merge_kind(merge) != ENTRY_INSERT)
			continue;

		/* An aborted insert, like a tombstone that all see, has nothing alive behind it. */
		if (!reusing &&
			(state == WRITER_ABORTED || (state == WRITER_COMMITTED &&
										 writer_is_seen_by_all(table->relation, merge_xid(merge)))))
		{
			reusing = true;
			tiebreaker = position_tiebreaker(found);
			generation = chain_end;
		}
		merge_skip_prefix(merge, position_chain_length(found));
	}
	position_set_version(position, tiebreaker, generation);
	return (KeyCheck) {0};
}

/* For each entry, the last before it with the same key. */
static int *
find_repeated_keys(const InsertBatch *batch)
{
	uint32 mask = pg_nextpower2_32(2 * batch->count) - 1;
	int *table = memset(palloc((mask + 1) * sizeof(int)), NO_ENTRY, (mask + 1) * sizeof(int));
	int *earlier = palloc(batch->count * sizeof(int));

	for (int i = 0; i < batch->count; i++)
	{
		const Position *position = batch->entries[i].position;
		uint32 slot = (uint32) position_key_hash(position);

		while (table[slot & mask] != NO_ENTRY &&
			   !positions_share_key(batch->entries[table[slot & mask]].position, position))
			slot++;
		earlier[i] = table[slot & mask];
		table[slot & mask] = i;
	}
	return earlier;
}

/* So that no range tombstone covers the new rows. */
static void
rise_above_deletions(const RangeAppend *append, const InsertBatch *batch)
{
	const DeletionList *deletions = deletions_read_locked(&append->tree, &append->manifest);

	for (int i = 0; i < batch->count && deletions->count > 0; i++)
	{
		Position *position = batch->entries[i].position;
		KeySlice key = position_slice(position, position_key_length(position));
		uint64 generation = deletion_list_generation(deletions, &key);

		if (generation > position_generation(position))
			position_set_version(position, position_tiebreaker(position), generation);
	}
}

/* Sets the positions and duplicate flags, unless it returns a transaction to wait for first. */
static TransactionId
place_entries(RangeAppend *append, const InsertBatch *batch, const int *earlier)
{
	WideTable *table = append->table;
	bool unique = OidIsValid(table->unique_index);
	bool *suspect = palloc(batch->count);

	presence_check(&append->tree, &append->manifest, batch->entries, batch->count, suspect);
	for (int i = 0; i < batch->count; i++)
	{
		Position *position = batch->entries[i].position;
		KeyCheck check = {0};

		position_set_version(position, 0, 0);
		if (earlier[i] != NO_ENTRY && unique)
			check.taken = true;
		else if (earlier[i] != NO_ENTRY)
			position_set_version(position,
								 position_tiebreaker(batch->entries[earlier[i]].position) + 1, 0);
		else if (suspect[i] && unique)
			check = check_unique_key(table, position);
		else if (suspect[i])
			take_next_tiebreaker(table, position);

		if (TransactionIdIsValid(check.wait_for))
			return check.wait_for;
		batch->duplicate[batch->origins[i]] = check.taken;
	}
	rise_above_deletions(append, batch);
	return InvalidTransactionId;
}

static void
insert_batch(WideTable *table, Entry *entries, const int *origins, int count, void *duplicate)
{
	const InsertBatch *batch = &(InsertBatch) {count, entries, origins, duplicate};
	const int *earlier = find_repeated_keys(batch);
	RangeAppend append;
	int kept = 0;

	for (;;)
	{
		TransactionId wait_for;

		append_begin(&append, table, batch->entries[0].position->data,
					 batch->entries[0].position->length);
		wait_for = place_entries(&append, batch, earlier);
		if (!TransactionIdIsValid(wait_for))
			break;
		append_cancel();
		XactLockTableWait(wait_for, NULL, NULL, XLTW_None);
	}

	for (int i = 0; i < batch->count; i++)
	{
		/* A serializable transaction that looked first, and found no row, is told to try again. */
		if (batch->duplicate[batch->origins[i]])
			predicate_check_write(table->relation, &batch->entries[i], 1);
		else
			batch->entries[kept++] = batch->entries[i];
	}
	if (kept > 0)
		append_finish(&append, batch->entries, kept);
	else
		append_cancel();
}

void
insert_entries(WideTable *table, const Entry *entries, int count, bool *duplicate)
{
	append_in_batches(table, entries, count, insert_batch, duplicate);
}

void
insert_rows(Relation relation, TupleTableSlot **slots, int count, CommandId cid)
{
	TransactionId xid = GetCurrentTransactionId();
	MemoryContext caller = scratch_enter();
	WideTable *table = wide_table_get_for_write(relation);
	Entry *entries = row_entries_create(table, slots, count, xid, cid);
	bool *duplicate = palloc(count);
	int inserted = 0;

	insert_entries(table, entries, count, duplicate);
	for (int i = 0; i < count; i++)
	{
		if (duplicate[i])
			handle_set_duplicate(&slots[i]->tts_tid);
		else
			row_slot_set_written(slots[i], table, &entries[i]);
		inserted += !duplicate[i];
	}
	pgstat_count_heap_insert(relation, inserted);
	scratch_leave(caller);
}
