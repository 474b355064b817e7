/*
 * copy.c
 *	  Copies a table into a new file, which may have another key.
 *
 * The versions of one row may differ in the new key. So each that a snapshot may need becomes a
 * chain of its own: an insert, and a tombstone by the transaction that replaced it, if one did.
 */
#include "postgres.h"

#include "access/htup_details.h"

#include "lsm/log.h"
#include "table/append.h"
#include "table/copy.h"
#include "table/insert.h"
#include "table/row.h"
#include "table/scratch.h"
#include "table/versions.h"

#define BATCH_ROWS 1000

typedef struct Copy
{
	Relation target;
	CopyTotals totals;

	int count;
	size_t bytes;
	TupleTableSlot *slots[BATCH_ROWS];
	Stamp written[BATCH_ROWS];
	Stamp replaced[BATCH_ROWS];
} Copy;

static void
write_batch(Copy *copy)
{
	MemoryContext caller = scratch_enter();
	WideTable *table = wide_table_get_for_write(copy->target);
	Entry *entries = row_entries_create(table, copy->slots, copy->count, InvalidTransactionId, 0);
	bool duplicate[BATCH_ROWS];

	Assert(!OidIsValid(table->unique_index));
	for (int i = 0; i < copy->count; i++)
	{
		entries[i].xid = copy->written[i].xid;
		entries[i].cid = copy->written[i].cid;
	}
	insert_entries(table, entries, copy->count, duplicate);
	for (int i = 0; i < copy->count; i++)
	{
		if (copy->replaced[i].exists)
			append_tombstone(table, entries[i], copy->replaced[i].xid, copy->replaced[i].cid);
		ExecClearTuple(copy->slots[i]);
	}
	scratch_leave(caller);
	copy->count = 0;
	copy->bytes = 0;
}

static void
add_version(const StoredVersion *version, void *argument)
{
	Copy *copy = argument;
	TupleTableSlot *slot = copy->slots[copy->count];

	if (slot == NULL)
		slot = copy->slots[copy->count] = table_slot_create(copy->target, NULL);
	ExecCopySlot(slot, version->slot);

	copy->written[copy->count] = version->written;
	copy->replaced[copy->count++] = version->replaced;
	copy->bytes +=
		heap_compute_data_size(slot->tts_tupleDescriptor, slot->tts_values, slot->tts_isnull);
	copy->totals.copied++;
	copy->totals.recently_dead += version->replaced.exists;
	if (copy->count == BATCH_ROWS || copy->bytes >= BATCH_VALUE_BYTES)
		write_batch(copy);
}

CopyTotals
table_copy_versions(Relation source, Relation target, TransactionId horizon)
{
	Copy *copy = palloc0(sizeof(Copy));

	copy->target = target;
	copy->totals.dropped = table_visit_versions(source, horizon, NULL, add_version, copy);
	if (copy->count > 0)
		write_batch(copy);

	for (int i = 0; i < BATCH_ROWS && copy->slots[i] != NULL; i++)
		ExecDropSingleTupleTableSlot(copy->slots[i]);
	return copy->totals;
}
