/*
 * state.c
 *	  An open secondary index.
 */
#include "postgres.h"

#include "catalog/index.h"
#include "executor/executor.h"
#include "utils/snapmgr.h"

#include "index/secondary.h"
#include "index/state.h"
#include "table/append.h"
#include "table/pending.h"
#include "table/probe.h"
#include "table/row.h"
#include "table/scratch.h"

static WideTable
describe_storage(Relation table, Relation index)
{
	const WideTable *stored = wide_table_get(index);
	TupleDesc descriptor;

	if (stored != NULL)
		return *stored;
	descriptor = tree_descriptor(index);
	return (WideTable) {.relation = index,
						.ring = secondary_ring(table, index),
						.entry_descriptor = descriptor,
						.types = column_types_create(descriptor)};
}

IndexState *
index_state_open(Relation table, Relation index)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "widecol index", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	IndexState *state = palloc0(sizeof(IndexState));

	state->context = context;
	state->row_context =
		AllocSetContextCreate(context, "widecol index row", ALLOCSET_DEFAULT_SIZES);
	state->table = table;
	state->storage = describe_storage(table, index);
	state->entry_slot = MakeTupleTableSlot(state->storage.entry_descriptor, &TTSOpsVirtual);
	state->info = BuildIndexInfo(index);
	if (state->info->ii_Expressions != NIL || state->info->ii_Predicate != NIL)
	{
		state->estate = CreateExecutorState();
		state->predicate = ExecPrepareQual(state->info->ii_Predicate, state->estate);
	}

	/* Entries are frozen from the start, so any snapshot sees them all. */
	reader_init(&state->reader, index, SnapshotSelf,
				column_set_create(state->storage.entry_descriptor, NULL));
	MemoryContextSwitchTo(caller);
	return state;
}

void
index_state_close(IndexState *state)
{
	if (state->estate != NULL)
		FreeExecutorState(state->estate);
	merge_release(state->reader.merge);
	MemoryContextDelete(state->context);
}

bool
index_state_find_ring(IndexState *state)
{
	if (!ring_is_stored(state->storage.ring))
	{
		const WideTable *stored = wide_table_get(state->storage.relation);

		if (stored != NULL)
			state->storage.ring = stored->ring;
	}
	return ring_is_stored(state->storage.ring);
}

bool
index_state_evaluate(IndexState *state, TupleTableSlot *row)
{
	if (state->estate != NULL)
	{
		ExprContext *context = GetPerTupleExprContext(state->estate);

		ResetExprContext(context);
		context->ecxt_scantuple = row;
		if (!ExecQual(state->predicate, context))
			return false;
	}
	FormIndexDatum(state->info, row, state->estate, state->values, state->nulls);
	return true;
}

bool
index_state_evaluate_version(IndexState *state, const Position *version)
{
	/* A copy of the descriptor needs no pin, which would have to be released. */
	if (state->row_slot == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(state->context);

		state->row_slot = MakeTupleTableSlot(
			CreateTupleDescCopyConstr(RelationGetDescr(state->table)), &TTSOpsVirtual);
		MemoryContextSwitchTo(caller);
	}
	return probe_fetch(wide_table_get(state->table), version, state->row_slot) &&
		   index_state_evaluate(state, state->row_slot);
}

Entry
index_entry_create(IndexState *state, const Datum *values, const bool *nulls, const Position *row)
{
	const Ring *ring = state->storage.ring;
	TupleTableSlot *slot = ExecClearTuple(state->entry_slot);
	int last = state->storage.entry_descriptor->natts - 1;
	Position *chain = position_copy(row);
	RowConverter converter;
	Entry entry;

	position_set_version(chain, position_tiebreaker(row), 0);
	memcpy(slot->tts_values, values, last * sizeof(Datum));
	memcpy(slot->tts_isnull, nulls, last);
	slot->tts_values[last] = PointerGetDatum(position_pack(chain));
	slot->tts_isnull[last] = false;
	ExecStoreVirtualTuple(slot);

	row_converter_init(&converter, &state->storage, state->storage.entry_descriptor, true);
	row_convert(&converter, slot, InvalidTransactionId, FirstCommandId, &entry);
	if (!secondary_is_global(ring))
		memcpy(entry.position->data,
			   ring->ranges[ring_find_key(ring, row->data, row->length)].bound, TOKEN_BYTES);
	return entry;
}

bool
index_entry_is_current(IndexState *state, const Position *entry, const Position *row)
{
	return positions_share_key(
		entry, index_entry_create(state, state->values, state->nulls, row).position);
}

Position *
index_entry_row(Datum last_column)
{
	return position_unpack((const struct varlena *) DatumGetPointer(last_column));
}

int
index_entry_key_length(const IndexState *state, const Position *entry, Datum last_column)
{
	const KeyLayout *layout = &state->storage.ring->layout;
	StringInfoData encoded;

	initStringInfo(&encoded);
	key_append_column(&encoded, &layout->columns[layout->ncolumns - 1], last_column, false);
	pfree(encoded.data);
	return position_key_length(entry) - encoded.len;
}

Datum
index_reader_last_column(const IndexState *state, const Reader *reader)
{
	const Merge *merge = reader->merge;

	return merge->block->vectors[COLUMN_OF_ATTNUM(state->storage.entry_descriptor->natts)]
		.values[merge->row];
}

/* An entry that is there already is no harm: reads pass over the copy, and compactions drop it. */
static void
append_blindly(WideTable *storage, Entry *batch, const int *origins, int count, void *argument)
{
	RangeAppend append;

	append_begin(&append, storage, batch[0].position->data, batch[0].position->length);
	append_finish(&append, batch, count);
}

static void
append_entries(Relation index, const Entry *entries, int count)
{
	WideTable *storage = wide_table_get(index);
	MemoryContext caller;

	if (storage == NULL)
		elog(ERROR, "index \"%s\" was emptied while it had entries pending",
			 RelationGetRelationName(index));
	caller = scratch_enter();
	append_in_batches(storage, entries, count, append_blindly, NULL);
	scratch_leave(caller);
}

void
index_state_store_ring(IndexState *state)
{
	while (!index_state_find_ring(state))
		ring_store(state->storage.relation, state->storage.ring);
}

void
index_append(IndexState *state, const Entry *entries, int count)
{
	index_state_store_ring(state);
	append_entries(state->storage.relation, entries, count);
}

void
index_append_later(IndexState *state, const Datum *values, const bool *nulls, const Position *row)
{
	PendingBatch *batch;
	MemoryContext caller;
	Entry entry;

	index_state_store_ring(state);
	batch = pending_batch(state->storage.relation, append_entries);
	caller = MemoryContextSwitchTo(pending_memory(batch));
	entry = index_entry_create(state, values, nulls, row);
	MemoryContextSwitchTo(caller);

	/* The state may be gone before the batch is written. */
	entry.types = wide_table_get(state->storage.relation)->types;
	pending_add(batch, entry);
}
