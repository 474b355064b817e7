/*
 * build.c
 *	  Fills a secondary index from its table, and checks one against it.
 */
#include "postgres.h"

#include "access/genam.h"
#include "storage/lmgr.h"
#include "storage/procarray.h"
#include "utils/snapmgr.h"

#include "index/build.h"
#include "index/holder.h"
#include "index/loader.h"
#include "index/secondary.h"
#include "table/pending.h"
#include "table/row_scan.h"
#include "table/versions.h"

typedef struct Build
{
	IndexState *state;
	double live_rows;
	IndexLoader *loader;
} Build;

typedef struct Audit
{
	IndexState *state;
	int64 missing;
} Audit;

typedef void (*RowVisitor)(TupleTableSlot *slot, const Position *row, void *argument);

static bool *
columns_of(const IndexState *state)
{
	bool *wanted = palloc0(RelationGetDescr(state->table)->natts);

	secondary_mark_columns(state->table, state->storage.relation, wanted);
	return wanted;
}

static void
add_row(TupleTableSlot *slot, const Position *row, void *argument)
{
	Build *build = argument;
	IndexState *state = build->state;
	MemoryContext caller;
	Entry entry;

	if (!index_state_evaluate(state, slot))
		return;
	caller = MemoryContextSwitchTo(state->row_context);
	entry = index_entry_create(state, state->values, state->nulls, row);
	index_loader_add(build->loader, &entry);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(state->row_context);
}

static void
add_version(const StoredVersion *version, void *argument)
{
	((Build *) argument)->live_rows += !version->replaced.exists;
	add_row(version->slot, version->position, argument);
}

static void
visit_rows(const IndexState *state, Snapshot snapshot, RowVisitor visit, void *argument)
{
	RowScan *scan = row_scan_begin(state->table, snapshot, columns_of(state), HANDLES_NONE);
	TupleTableSlot *slot = table_slot_create(state->table, NULL);

	row_scan_seek(scan, &WHOLE_RING, false);
	while (row_scan_next(scan, slot))
		visit(slot, row_scan_position(scan), argument);
	ExecDropSingleTupleTableSlot(slot);
	row_scan_end(scan);
}

double
secondary_build(Relation table, Relation index, Snapshot snapshot)
{
	Build build = {index_state_open(table, index)};

	build.loader = index_loader_create(build.state);
	if (snapshot != NULL)
		visit_rows(build.state, snapshot, add_row, &build);
	else
		table_visit_versions(table, GetOldestNonRemovableTransactionId(table),
							 columns_of(build.state), add_version, &build);
	index_loader_finish(build.loader);
	index_state_close(build.state);
	return build.live_rows;
}

static Position *
settled_holder(IndexState *state, const Position *entry, int key_length, const Position *except)
{
	for (;;)
	{
		Holder holder = holder_find(state, entry, key_length, except);

		if (!TransactionIdIsValid(holder.wait_for))
			return holder.version;
		XactLockTableWait(holder.wait_for, NULL, NULL, XLTW_None);
	}
}

static bool
key_has_two_holders(IndexState *state, const Position *entry, int key_length)
{
	const Position *first = settled_holder(state, entry, key_length, NULL);
	const Position *second;

	if (first == NULL || !index_values_must_differ(state, state->nulls))
		return false;

	/* The first may have given the key up before the second took it. */
	second = settled_holder(state, entry, key_length, first);
	return second != NULL && settled_holder(state, entry, key_length, second) != NULL;
}

/* Only a key with two entries can have two holders. */
static bool
tree_has_duplicate(IndexState *state, Reader *reader, const Tree *tree)
{
	StringInfoData key;
	bool checked = false;
	bool found = false;

	initStringInfo(&key);
	reader_seek(reader, tree, &WHOLE_RING, false);
	while (!found && reader_next(reader))
	{
		const Position *entry = merge_position(reader->merge);
		int length = index_entry_key_length(state, entry, index_reader_last_column(state, reader));

		if (length != key.len || memcmp(key.data, entry->data, length) != 0)
		{
			resetStringInfo(&key);
			appendBinaryStringInfo(&key, entry->data, length);
			checked = false;
		}
		else if (!checked)
		{
			MemoryContext caller = MemoryContextSwitchTo(state->row_context);

			found = key_has_two_holders(state, entry, length);
			checked = true;
			MemoryContextSwitchTo(caller);
			MemoryContextReset(state->row_context);
		}
	}
	return found;
}

DuplicateSearch
secondary_find_duplicate(Relation table, Relation index)
{
	IndexState *state = index_state_open(table, index);
	const Ring *ring = state->storage.ring;
	DuplicateSearch search = {0};
	Reader reader;

	reader_init(&reader, index, SnapshotSelf, state->reader.columns);
	for (int range = 0; range < (int) ring->nranges && ring_is_stored(ring) && !search.found;
		 range++)
	{
		Tree tree = ring_tree(index, ring, range);

		search.found = tree_has_duplicate(state, &reader, &tree);
	}
	if (search.found)
		search.key = BuildIndexValueDescription(index, state->values, state->nulls);
	merge_destroy(reader.merge);
	index_state_close(state);
	return search;
}

static bool
row_has_entry(IndexState *state, const Position *row)
{
	const Position *entry = index_entry_create(state, state->values, state->nulls, row).position;
	KeySlice slice = position_slice(entry, position_key_length(entry));
	Tree tree = wide_table_tree_of(&state->storage, entry);

	if (!ring_is_stored(state->storage.ring))
		return false;
	reader_seek(&state->reader, &tree, &slice, false);
	return reader_next(&state->reader);
}

static void
count_if_missing(TupleTableSlot *slot, const Position *row, void *argument)
{
	Audit *audit = argument;
	IndexState *state = audit->state;
	MemoryContext caller = MemoryContextSwitchTo(state->row_context);

	audit->missing += index_state_evaluate(state, slot) && !row_has_entry(state, row);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(state->row_context);
}

int64
secondary_count_missing(Relation table, Relation index, Snapshot snapshot)
{
	Audit audit = {index_state_open(table, index)};

	pending_flush();
	visit_rows(audit.state, snapshot, count_if_missing, &audit);
	index_state_close(audit.state);
	return audit.missing;
}
