/*
 * probe.c
 *	  Looks up single rows.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "base/transaction.h"
#include "mvcc/predicate.h"
#include "table/probe.h"
#include "table/row.h"

/* A few, for triggers that write to other tables; not one each, for tables of many partitions. */
#define KEPT_PROBES 4

typedef struct Probe
{
	const WideTable *table; /* NULL if it is free */
	Reader reader;
} Probe;

static Probe probes[KEPT_PROBES];
static int next_taken;

/* A WideTable may last no longer. */
static void
end_transaction(XactEvent event, void *argument)
{
	if (!event_ends_transaction(event))
		return;

	for (Probe *probe = probes; probe < probes + KEPT_PROBES && probe->table != NULL; probe++)
	{
		merge_release(probe->reader.merge);
		probe->table = NULL;
	}
	next_taken = 0;
}

void
probe_init(void)
{
	static const ColumnSet no_columns;
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

	for (int i = 0; i < KEPT_PROBES; i++)
		reader_init(&probes[i].reader, NULL, NULL, &no_columns);
	MemoryContextSwitchTo(caller);
	RegisterXactCallback(end_transaction, NULL);
}

Reader *
probe_get(const WideTable *table)
{
	Probe *probe;

	for (int i = 0; i < KEPT_PROBES; i++)
		if (probes[i].table == table)
			return &probes[i].reader;

	probe = &probes[next_taken];
	next_taken = (next_taken + 1) % KEPT_PROBES;
	merge_release(probe->reader.merge);
	probe->table = table;
	probe->reader.viewpoint = (Viewpoint) {.relation = table->relation};
	return &probe->reader;
}

Merge *
probe_seek(WideTable *table, const Position *position, int length, bool backward)
{
	Reader *reader = probe_get(table);
	Tree tree = wide_table_tree_of(table, position);
	KeySlice slice = position_slice(position, length);

	reader_seek(reader, &tree, &slice, backward);
	return reader->merge;
}

Merge *
probe_resume_at(WideTable *table, const Position *position, const Manifest *current)
{
	Merge *merge = probe_get(table)->merge;
	Tree tree = wide_table_tree_of(table, position);

	return merge_resume_at(merge, &tree, position, current) ? merge : NULL;
}

/* NULL if the entry is gone. */
static Merge *
find_entry(WideTable *table, const Position *position)
{
	Merge *merge = probe_resume_at(table, position, NULL);

	if (merge != NULL)
		return merge;
	merge = probe_seek(table, position, position->length, false);
	return merge_next(merge) ? merge : NULL;
}

const Position *
probe_find_visible(WideTable *table, const Position *position, int length, Snapshot snapshot)
{
	Reader *reader = probe_get(table);
	KeySlice slice = position_slice(position, length);

	predicate_lock_slice(table->relation, &slice, snapshot);
	if (!ring_is_stored(table->ring))
		return NULL;
	reader->viewpoint = (Viewpoint) {.relation = table->relation, .snapshot = snapshot};
	probe_seek(table, position, length, false);
	return reader_next(reader) ? merge_position(reader->merge) : NULL;
}

bool
probe_fetch(WideTable *table, const Position *position, TupleTableSlot *slot)
{
	const ColumnSet *columns = table->all_columns;
	Merge *merge;

	if (!ring_is_stored(table->ring))
		return false;
	merge = find_entry(table, position);
	if (merge == NULL || !kind_is_version(merge_kind(merge)) || !merge_load(merge, columns))
		return false;

	ExecStoreAllNullTuple(slot);
	row_store(slot, table->relation, merge->block, merge->row, columns);
	ExecMaterializeSlot(slot);
	return true;
}

bool
probe_current_differs(WideTable *table, const Entry *row, const ColumnSet *columns)
{
	Merge *merge = probe_get(table)->merge;
	TupleDesc descriptor = RelationGetDescr(table->relation);

	if (!merge_load(merge, columns))
		return true;
	for (int i = 0; i < columns->count; i++)
	{
		int attnum = columns->attnums[i];
		Form_pg_attribute attribute = TupleDescAttr(descriptor, attnum - 1);
		bool isnull;
		Datum value = row_value(descriptor, merge->block, merge->row, attnum, &isnull);

		if (isnull != row->nulls[attnum - 1] ||
			(!isnull && !datum_image_eq(value, row->values[attnum - 1], attribute->attbyval,
										attribute->attlen)))
			return true;
	}
	return false;
}

bool
probe_differs(WideTable *table, const Position *version, const Entry *row, const ColumnSet *columns)
{
	return find_entry(table, version) == NULL || probe_current_differs(table, row, columns);
}

const Position *
probe_follow(WideTable *table, const Position *position, Snapshot snapshot)
{
	Viewpoint viewpoint = {.relation = table->relation, .snapshot = snapshot};
	Merge *merge = probe_seek(table, position, position_chain_length(position), false);

	while (merge_next(merge))
	{
		EntryKind kind = merge_kind(merge);
		Entry entry;

		if (kind == ENTRY_LOCK ||
			!viewpoint_sees(&viewpoint, merge_xid(merge), merge_cid(merge), kind))
			continue;
		if (kind != ENTRY_REKEY)
		{
			position = position_copy(merge_position(merge));
			return probe_find_visible(table, position, position_chain_length(position), snapshot);
		}

		block_get_header(merge->block, merge->row, &entry);
		position = position_unpack(entry.successor);
		merge = probe_seek(table, position, position_chain_length(position), false);
	}
	return NULL;
}

Position *
position_unpack(const struct varlena *successor)
{
	size_t size = VARSIZE_ANY_EXHDR(successor);

	return memcpy(palloc(size), VARDATA_ANY(successor), size);
}

struct varlena *
position_pack(const Position *position)
{
	return cstring_to_text_with_len((const char *) position, (int) position_size(position));
}
