/*
 * insert.c
 *	  Adds a row's entry to a secondary index, and keeps a unique one unique.
 *
 * A lock on the key's hash spans the check and the append, so of two writers of one key the second
 * finds the first's entry. The range's append lock will not do, as the check runs expressions.
 * Under a deferrable constraint the entry goes in whatever the check finds, to be checked again.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "storage/lmgr.h"

#include "index/holder.h"
#include "index/insert.h"
#include "mvcc/predicate.h"
#include "storage/file.h"
#include "table/handle.h"
#include "table/unique.h"

typedef struct NewEntry
{
	Entry entry;
	const Position *row;
	int key_length;
	bool appended;
} NewEntry;

static Holder
append_unless_held(IndexState *state, NewEntry *new)
{
	Relation index = state->storage.relation;
	const Position *position = new->entry.position;
	BlockNumber hash = hash_bytes((const uint8 *) position->data, new->key_length);
	Holder holder;

	file_lock(index, hash, LOCK_UNIQUE_KEY);
	holder = holder_find(state, position, new->key_length, new->row);
	if ((holder.version == NULL || !index->rd_index->indimmediate) && !new->appended)
	{
		index_append(state, &new->entry, 1);
		new->appended = true;

		/* A concurrent build takes no such lock. It sees our entry, or else we now see its own. */
		if (!index->rd_index->indisvalid)
			holder = holder_find(state, position, new->key_length, new->row);
	}
	file_unlock(index, hash, LOCK_UNIQUE_KEY);
	return holder;
}

/* False if the key is taken or, without "wait", may be. */
static bool
insert_unique(IndexState *state, NewEntry *new, bool wait)
{
	const Entry *entry = &new->entry;

	new->key_length =
		index_entry_key_length(state, entry->position, entry->values[entry->natts - 1]);
	for (;;)
	{
		Holder holder = append_unless_held(state, new);

		if (!wait || !TransactionIdIsValid(holder.wait_for))
			return holder.version == NULL;
		XactLockTableWait(holder.wait_for, NULL, NULL, XLTW_None);
	}
}

static IndexState *
state_for_statement(Relation table, Relation index, IndexInfo *info)
{
	if (info->ii_AmCache == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(info->ii_Context);

		info->ii_AmCache = index_state_open(table, index);
		MemoryContextSwitchTo(caller);
	}
	return info->ii_AmCache;
}

bool
secondary_insert(Relation index, Datum *values, bool *nulls, ItemPointer handle, Relation table,
				 IndexUniqueCheck check, IndexInfo *info)
{
	IndexState *state = state_for_statement(table, index, info);
	MemoryContext caller = MemoryContextSwitchTo(state->row_context);
	NewEntry new = {.row = handle_resolve(table, handle),
					.appended = check == UNIQUE_CHECK_EXISTING};
	bool must_decide = check == UNIQUE_CHECK_YES || check == UNIQUE_CHECK_EXISTING;
	bool inserted = true;

	if (check != UNIQUE_CHECK_NO && index_values_must_differ(state, nulls))
	{
		new.entry = index_entry_create(state, values, nulls, new.row);
		inserted = insert_unique(state, &new, must_decide);
	}
	else if (!new.appended)
		index_append_later(state, values, nulls, new.row);

	/* A serializable transaction that looked first, and found no row, is told to try again. */
	if (!inserted && must_decide)
		predicate_check_write(index, &new.entry, 1);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(state->row_context);

	if (!inserted && must_decide)
		report_duplicate_key(table, index, values, nulls);
	return inserted;
}
