/*
 * purge.c
 *	  Drops the entries whose versions the table no longer stores.
 *
 * A version is written before its entry. So if a row takes a value again while its old entry is
 * being judged, either the version is seen, or the new entry is not among the runs being merged.
 * The backend does this and not a worker, because it runs the index's expressions.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/guc.h"

#include "index/holder.h"
#include "index/purge.h"
#include "lsm/compaction.h"
#include "worker/delegate.h"

static bool
keep_if_needed(const Entry *entry, void *argument)
{
	IndexState *state = argument;
	MemoryContext caller = MemoryContextSwitchTo(state->row_context);
	bool needed = index_entry_is_needed(state, entry->position,
										index_entry_row(entry->values[entry->natts - 1]));

	MemoryContextSwitchTo(caller);
	MemoryContextReset(state->row_context);
	return needed;
}

static void
purge_ranges(Relation table, Relation index)
{
	IndexState *state = index_state_open(table, index);
	const Ring *ring = state->storage.ring;
	Upkeep upkeep = {
		.horizon = FirstNormalTransactionId, .keep = keep_if_needed, .keep_argument = state};

	delegate_all(index, ring, GOAL_FLUSH);
	for (int range = 0; range < (int) ring->nranges && ring_is_stored(ring); range++)
	{
		Tree tree = ring_tree(index, ring, range);

		compact_fully(&tree, &upkeep);
	}
	index_state_close(state);
}

/* The expressions run as the table's owner, as in any maintenance command. */
void
secondary_purge(Relation table, Relation index)
{
	int settings_level = NewGUCNestLevel();
	int security_context;
	Oid user;

	GetUserIdAndSecContext(&user, &security_context);
	SetUserIdAndSecContext(table->rd_rel->relowner,
						   security_context | SECURITY_RESTRICTED_OPERATION);
	purge_ranges(table, index);
	AtEOXact_GUC(false, settings_level);
	SetUserIdAndSecContext(user, security_context);
}
