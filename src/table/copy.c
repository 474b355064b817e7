/*
 * copy.c
 *	  Copies a table into a new file, which may have another key.
 *
 * The versions of one row may differ in the new key. So each that a snapshot may need becomes a
 * chain of its own: an insert, and a tombstone by the transaction that replaced it, if one did.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"

#include "lsm/log.h"
#include "lsm/merge.h"
#include "mvcc/visibility.h"
#include "table/append.h"
#include "table/copy.h"
#include "table/insert.h"
#include "table/row.h"
#include "table/scratch.h"

#define BATCH_ROWS 1000

typedef struct Stamp
{
	bool exists;
	TransactionId xid;
	CommandId cid;
} Stamp;

typedef struct Copy
{
	Relation target;
	TransactionId horizon;
	CopyTotals totals;

	int count;
	size_t bytes;
	TupleTableSlot *slots[BATCH_ROWS];
	Stamp written[BATCH_ROWS];
	Stamp replaced[BATCH_ROWS];
} Copy;

static void
append_tombstone(WideTable *table, Entry entry, Stamp stamp)
{
	const KeyLayout *layout = &table->ring->layout;
	const bool *nulls = entry.nulls;
	Append append;

	entry.nulls = memset(palloc(entry.natts), true, entry.natts);
	for (int i = 0; i < layout->ncolumns; i++)
		entry.nulls[layout->columns[i].attnum - 1] = nulls[layout->columns[i].attnum - 1];
	entry.kind = ENTRY_DELETE;
	entry.xid = stamp.xid;
	entry.cid = stamp.cid;
	position_set_version(entry.position, position_tiebreaker(entry.position), 1);

	append_begin(&append, table, entry.position);
	append_finish(&append, &entry, 1);
}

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
			append_tombstone(table, entries[i], copy->replaced[i]);
		ExecClearTuple(copy->slots[i]);
	}
	scratch_leave(caller);
	copy->count = 0;
	copy->bytes = 0;
}

static void
add_version(Copy *copy, Relation source, Merge *merge, const ColumnSet *columns, Stamp written,
			Stamp replaced)
{
	TupleTableSlot *slot = copy->slots[copy->count];

	if (slot == NULL)
		slot = copy->slots[copy->count] = table_slot_create(source, NULL);
	if (!merge_load(merge, columns))
		elog(ERROR, "table \"%s\" changed while it was copied", RelationGetRelationName(source));
	ExecStoreAllNullTuple(slot);
	row_store(slot, source, merge->block, merge->row, columns);
	ExecMaterializeSlot(slot);

	copy->written[copy->count] = written;
	copy->replaced[copy->count++] = replaced;
	copy->bytes +=
		heap_compute_data_size(slot->tts_tupleDescriptor, slot->tts_values, slot->tts_isnull);
	copy->totals.copied++;
	copy->totals.recently_dead += replaced.exists;
	if (copy->count == BATCH_ROWS || copy->bytes >= BATCH_VALUE_BYTES)
		write_batch(copy);
}

static void
copy_tree(Copy *copy, const Tree *tree, const ColumnSet *columns)
{
	Merge *merge = merge_create(NULL);
	Stamp newer = {0};

	merge_seek(merge, tree, &WHOLE_RING, false);
	while (merge_next(merge))
	{
		Stamp stamp = {true, merge_xid(merge), merge_cid(merge)};
		bool is_version = kind_is_version(merge_kind(merge));

		if (merge->starts_chain)
			newer.exists = false;
		if (merge_kind(merge) == ENTRY_LOCK)
			continue;
		if ((newer.exists && !TransactionIdIsValid(newer.xid)) ||
			writer_state(stamp.xid) == WRITER_ABORTED)
		{
			copy->totals.dropped += is_version;
			continue;
		}

		if (TransactionIdPrecedes(stamp.xid, copy->horizon))
			stamp = (Stamp){.exists = true};
		if (is_version)
			add_version(copy, tree->relation, merge, columns, stamp, newer);
		newer = stamp;
	}
	merge_destroy(merge);
}

CopyTotals
table_copy_versions(Relation source, Relation target, TransactionId horizon)
{
	const Ring *ring = wide_table_get(source)->ring;
	const ColumnSet *columns = column_set_create(RelationGetDescr(source), NULL);
	Copy *copy = palloc0(sizeof(Copy));

	copy->target = target;
	copy->horizon = horizon;
	for (int range = 0; range < (int) ring->nranges && ring_is_stored(ring); range++)
	{
		Tree tree = ring_tree(source, ring, range);

		copy_tree(copy, &tree, columns);
	}
	if (copy->count > 0)
		write_batch(copy);

	for (int i = 0; i < BATCH_ROWS && copy->slots[i] != NULL; i++)
		ExecDropSingleTupleTableSlot(copy->slots[i]);
	return copy->totals;
}
