/*
 * rewrite.c
 *	  Merges log segments or runs into one run, leaving out what no snapshot needs.
 *
 * Aborted entries and released locks go. The newest entry of a chain that everyone sees is frozen,
 * and hides the rest for good. If it is a tombstone it goes too, but only when no older source can
 * hold an entry of its chain, which would come back to life.
 */
#include "postgres.h"

#include "access/transam.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "lsm/merge.h"
#include "lsm/rewrite.h"
#include "lsm/run_writer.h"
#include "mvcc/visibility.h"

/* What has been made of the current chain so far. */
typedef struct ChainState
{
	bool written;         /* some entry was kept */
	bool has_version;     /* one that is not a lock was */
	bool settled;         /* one that everyone sees was met */
	bool tombstone_added; /* it was a tombstone, and is the last entry added */
} ChainState;

typedef struct Rewrite
{
	const Upkeep *upkeep;
	bool oldest;
	const Purge *purge;
	Merge *merge;
	ColumnSet *columns;
	TupleDesc descriptor;
	RunWriter *writer;
	Entry entry;
	ChainState chain;

	TransactionId known_xid;
	WriterState known_state;

	int64 aborted_rows;
	int64 live_chains;
	uint64 garbage;
	TransactionId oldest_xid;
	TransactionId newest_xid;
	TransactionId conflict_xid;
} Rewrite;

static WriterState
state_of(Rewrite *rewrite, TransactionId xid)
{
	if (xid != rewrite->known_xid)
	{
		rewrite->known_state = writer_state(xid);
		rewrite->known_xid = xid;
	}
	return rewrite->known_state;
}

static int
garbage_of(EntryKind kind)
{
	if (kind == ENTRY_INSERT)
		return 0;
	return kind_is_tombstone(kind) ? 2 : 1;
}

static void
keep_entry(Rewrite *rewrite)
{
	Merge *merge = rewrite->merge;
	Entry *entry = &rewrite->entry;
	TupleDesc descriptor = rewrite->descriptor;

	/* The inputs cannot go stale, so the entry stays in its block. */
	merge_load(merge, rewrite->columns);
	entry->natts = Min(entry->natts, descriptor->natts);
	block_get_values(merge->block, merge->row, entry->natts, entry);
	if (rewrite->columns->count < descriptor->natts)
		for (int i = 0; i < entry->natts; i++)
			entry->nulls[i] |= TupleDescAttr(descriptor, i)->attisdropped;
	if (rewrite->upkeep->keep != NULL &&
		!rewrite->upkeep->keep(entry, rewrite->upkeep->keep_argument))
	{
		rewrite->live_chains--;
		return;
	}
	run_writer_add(rewrite->writer, entry, rewrite->chain.written);

	rewrite->chain.written = true;
	rewrite->garbage += garbage_of(entry->kind);
	raise_xid(&rewrite->newest_xid, entry->xid);
	lower_xid(&rewrite->oldest_xid, entry->xid);
}

static void
settle_chain(Rewrite *rewrite)
{
	Entry *entry = &rewrite->entry;
	bool tombstone = kind_is_tombstone(entry->kind);

	rewrite->chain.settled = true;
	raise_xid(&rewrite->conflict_xid, entry->xid);
	if (tombstone && rewrite->oldest)
		return;

	entry->xid = InvalidTransactionId;
	entry->successor = NULL;

	/* An insert hides nothing, which scans rely on. One that outlives a tombstone takes its job. */
	if (tombstone)
		entry->kind = ENTRY_DELETE;
	else if (rewrite->oldest || position_generation(entry->position) == 0)
		entry->kind = ENTRY_INSERT;
	else
		entry->kind = ENTRY_UPDATE;
	keep_entry(rewrite);
	rewrite->chain.tombstone_added = tombstone;
}

/* The first entry of a chain hides nothing, so freezing it frees no other. */
static bool
is_spared(const Rewrite *rewrite, const Entry *entry)
{
	return rewrite->upkeep->spare_inserts && TransactionIdIsValid(entry->xid) &&
		   entry->kind == ENTRY_INSERT && position_generation(entry->position) == 0;
}

static bool
is_purged(Rewrite *rewrite)
{
	const DeletionList *deletions = &rewrite->merge->deletions;
	const Deletion *deletion;
	int next = 0;

	while (
		(deletion = deletion_list_next_covering(deletions, merge_position(rewrite->merge), &next)))
	{
		if (purge_includes(rewrite->purge, deletion))
		{
			raise_xid(&rewrite->conflict_xid, deletion->xid);
			return true;
		}
	}
	return false;
}

static void
rewrite_entry(Rewrite *rewrite)
{
	Merge *merge = rewrite->merge;
	ChainState *chain = &rewrite->chain;
	Entry *entry = &rewrite->entry;
	WriterState state = state_of(rewrite, merge_xid(merge));

	if (merge->starts_chain)
		*chain = (ChainState) {0};

	/* Generation 0 is the first that a chain ever had. */
	if (chain->tombstone_added && block_hidden(merge->block, HIDDEN_GENERATION, merge->row) == 0)
	{
		run_writer_retract(rewrite->writer);
		rewrite->garbage -= garbage_of(ENTRY_DELETE);
		chain->tombstone_added = false;
	}

	if (state == WRITER_ABORTED)
		rewrite->aborted_rows += kind_net_rows(merge_kind(merge));
	if (state == WRITER_ABORTED || chain->settled ||
		(state == WRITER_COMMITTED && merge_kind(merge) == ENTRY_LOCK) ||
		(merge->deletions.count > 0 && is_purged(rewrite)))
		return;

	block_get_header(merge->block, merge->row, entry);
	if (entry->kind != ENTRY_LOCK && !chain->has_version)
	{
		chain->has_version = true;
		rewrite->live_chains += kind_is_version(entry->kind);
	}

	/* Only a transaction itself has a use for its command ids. */
	if (state == WRITER_COMMITTED)
		entry->cid = FirstCommandId;
	if (state == WRITER_COMMITTED && TransactionIdPrecedes(entry->xid, rewrite->upkeep->horizon) &&
		!is_spared(rewrite, entry))
		settle_chain(rewrite);
	else
		keep_entry(rewrite);
}

static RunWriter *
create_writer(const Tree *tree, const Manifest *inputs, Output output)
{
	uint64 expected_length = 0;
	uint64 max_partitions = 0;

	/* Sorted, the rows of a log tend to shrink to a quarter. */
	for (int i = 0; i < inputs->nsegments; i++)
	{
		expected_length += inputs->segments[i].stream.length / 4;
		max_partitions += inputs->segments[i].nentries;
	}
	for (int i = 0; i < inputs->nruns; i++)
	{
		expected_length += inputs->runs[i].stream.length;
		max_partitions += inputs->runs[i].npartitions;
	}
	return run_writer_create(tree, output, expected_length, max_partitions);
}

static ColumnSet *
columns_to_keep(TupleDesc descriptor, const Upkeep *upkeep)
{
	if (upkeep->discard_dropped_columns)
		return column_set_create(descriptor, NULL);
	return column_set_create(descriptor,
							 memset(palloc(descriptor->natts), true, descriptor->natts));
}

static bool
rewrite_all(const Tree *tree, const Manifest *inputs, bool oldest, const Purge *purge,
			Output output, Upkeep *upkeep, Rewritten *result)
{
	TupleDesc descriptor = CreateTupleDescCopy(tree_descriptor(tree->relation));
	Rewrite rewrite = {.upkeep = upkeep,
					   .oldest = oldest,
					   .purge = purge,
					   .merge = merge_create(inputs),
					   .columns = columns_to_keep(descriptor, upkeep),
					   .descriptor = descriptor,
					   .writer = create_writer(tree, inputs, output),
					   .entry = {.values = palloc(descriptor->natts * sizeof(Datum)),
								 .nulls = palloc(descriptor->natts)},
					   .known_state = WRITER_COMMITTED};

	merge_seek(rewrite.merge, tree, &WHOLE_RING, false);
	while (merge_next(rewrite.merge))
	{
		rewrite_entry(&rewrite);
		if (rewrite.merge->row == 0 && upkeep->poll != NULL && !upkeep->poll(upkeep, tree, output))
			return false;
	}

	result->run = run_writer_finish(rewrite.writer);
	result->run.net_rows =
		oldest ? rewrite.live_chains : manifest_net_rows(inputs) - rewrite.aborted_rows;
	result->run.garbage = rewrite.garbage;
	result->run.oldest_xid = rewrite.oldest_xid;
	result->run.newest_xid = rewrite.newest_xid;
	result->conflict_xid = rewrite.conflict_xid;
	return true;
}

bool
rewrite_sources(const Tree *tree, const Manifest *inputs, bool oldest, const Purge *purge,
				Output output, Upkeep *upkeep, Rewritten *result)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "widecol rewrite", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	bool finished = rewrite_all(tree, inputs, oldest, purge, output, upkeep, result);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return finished;
}
