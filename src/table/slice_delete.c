/*
 * slice_delete.c
 *	  Deletes all the rows of a slice at once.
 *
 * Under the range's append lock, it makes sure that the snapshot sees everything in the slice and
 * that no one else holds a row. There is then no one to wait for, nothing to recheck, and no
 * concurrent insert to spare. Otherwise the executor goes row by row, which handles all three.
 */
#include "postgres.h"

#include "access/xact.h"
#include "pgstat.h"

#include "lsm/log.h"
#include "lsm/node.h"
#include "lsm/sweep.h"
#include "mvcc/predicate.h"
#include "table/append.h"
#include "table/lock_slot.h"
#include "table/probe.h"
#include "table/row.h"
#include "table/scratch.h"
#include "table/slice_delete.h"

typedef struct Survey
{
	Sweep *sweep;
	Reader *reader;
	uint64 rows;
	uint64 generation; /* above that of every entry */
} Survey;

bool
slice_delete_is_possible(Relation relation)
{
	const TriggerDesc *triggers = relation->trigdesc;
	const WideTable *table = wide_table_get(relation);

	if (triggers != NULL && (triggers->trig_delete_before_row || triggers->trig_delete_after_row))
		return false;
	return ring_is_stored(table->ring) &&
		   wide_table_get_for_write(relation)->indexed_columns == NULL;
}

static bool
stands_in_the_way(Viewpoint *viewpoint, TransactionId xid, CommandId cid, EntryKind kind)
{
	if (kind == ENTRY_LOCK)
		return writer_state(xid) == WRITER_RUNNING;
	return !viewpoint_sees(viewpoint, xid, cid, kind) && writer_state(xid) != WRITER_ABORTED;
}

static bool
survey_stretch(Survey *survey, const Stretch *stretch)
{
	const EntryBlock *block = stretch->source->block;

	if (!block_has_hidden(block, HIDDEN_XID) && !block_has_hidden(block, HIDDEN_GENERATION))
		return true;
	for (int row = stretch->first; row < stretch->end; row++)
	{
		EntryKind kind = (EntryKind) block_hidden(block, HIDDEN_KIND, row);

		if (stands_in_the_way(&survey->reader->viewpoint, block_hidden(block, HIDDEN_XID, row),
							  block_hidden(block, HIDDEN_CID, row), kind))
			return false;
		if (kind != ENTRY_LOCK)
			survey->generation =
				Max(survey->generation, block_hidden(block, HIDDEN_GENERATION, row) + 1);
	}
	return true;
}

/* False if anything stands in the way. */
static bool
survey_slice(Survey *survey, const Tree *tree, const KeySlice *slice)
{
	const DeletionList *earlier = &survey->reader->merge->deletions;
	Sweep *sweep = survey->sweep;
	RowLock lock;

	if (lock_slot_find(tree, slice, &lock) && lock.state == WRITER_RUNNING)
		return false;
	sweep_seek(sweep, tree, slice);
	survey->generation = deletion_list_generation(earlier, slice) + 1;
	for (int i = 0; i < earlier->count; i++)
		if (stands_in_the_way(&survey->reader->viewpoint, earlier->items[i]->xid,
							  earlier->items[i]->cid, ENTRY_DELETE))
			return false;

	while (sweep_next(sweep))
		for (int part = 0; part < sweep->nparts; part++)
		{
			if (!survey_stretch(survey, &sweep->stretches[part]))
				return false;
			survey->rows += sweep->seen[part].count;
		}
	return true;
}

static void
write_range_tombstone(RangeAppend *append, const Survey *survey, const KeySlice *slice,
					  CommandId cid)
{
	Deletion *deletion = deletion_create(slice);

	deletion->xid = GetCurrentTransactionId();
	deletion->cid = cid;
	deletion->generation = survey->generation;
	deletion->rows = survey->rows;
	append_deletion(append, deletion);
}

/* NULL if they would not make one batch of the log. */
static Entry *
gather_tombstones(RangeAppend *append, const Survey *survey, const KeySlice *slice, CommandId cid)
{
	Reader *reader = survey->reader;
	Entry *tombstones;
	size_t bytes = 0;
	int count = 0;

	if (survey->rows > MAX_BLOCK_ENTRIES)
		return NULL;
	tombstones = palloc(survey->rows * sizeof(Entry));
	reader_seek(reader, &append->tree, slice, false);
	for (; count < (int) survey->rows && reader_next(reader); count++)
	{
		Entry *entry = &tombstones[count];

		if (!merge_load(reader->merge, append->table->key_columns))
			break;
		*entry = row_copy_key(append->table, reader->merge->block, reader->merge->row);
		entry->kind = ENTRY_DELETE;
		entry->xid = GetCurrentTransactionId();
		entry->cid = cid;
		position_set_version(entry->position, position_tiebreaker(entry->position),
							 survey->generation);
		bytes += node_values_size(entry);
		if (bytes > BATCH_VALUE_BYTES)
			return NULL;
	}
	return count == (int) survey->rows ? tombstones : NULL;
}

static bool
delete_locked(RangeAppend *append, Survey *survey, const KeySlice *slice, CommandId cid)
{
	bool clear = survey_slice(survey, &append->tree, slice);
	const Entry *tombstones = NULL;

	if (clear && deletions_have_room(&append->manifest, survey->rows))
	{
		write_range_tombstone(append, survey, slice, cid);
		return true;
	}

	if (clear && survey->rows > 0)
		tombstones = gather_tombstones(append, survey, slice, cid);
	if (tombstones != NULL)
		append_finish(append, tombstones, (int) survey->rows);
	else
		append_cancel();
	return tombstones != NULL || (clear && survey->rows == 0);
}

bool
slice_delete(Relation relation, const KeySlice *slice, Snapshot snapshot, CommandId cid,
			 uint64 *count)
{
	MemoryContext caller;
	WideTable *table;
	Survey survey = {0};
	RangeAppend append;
	bool done;

	/* A bound longer than any key does not fit a range tombstone. */
	if (Max(slice->low.length, slice->high.length) > MAX_KEY_BYTES)
		return false;

	/* Assigning an xid takes a lock, which should not wait under the append lock. */
	(void) GetCurrentTransactionId();
	predicate_lock_slice(relation, slice, snapshot);

	caller = scratch_enter();
	table = wide_table_get_for_write(relation);
	survey.reader = probe_get(table);
	survey.reader->viewpoint = (Viewpoint) {.relation = relation, .snapshot = snapshot};
	survey.sweep = sweep_create(survey.reader);
	append_begin(&append, table, slice->low.prefix, slice->low.length);
	done = delete_locked(&append, &survey, slice, cid);
	scratch_leave(caller);

	for (uint64 i = 0; done && i < survey.rows; i++)
		pgstat_count_heap_delete(relation);
	*count += done ? survey.rows : 0;
	return done;
}
