/*
 * sweep.c
 *	  Yields the row versions that a snapshot sees, many at a time and in no order.
 *
 * An insert hides nothing: if its chain has anything before it, that is aborted or ends in a
 * tombstone that everyone sees. Any other entry that the snapshot sees is a "hider", and takes the
 * rest of its chain out of its own stretch and those of older sources. Only hiders cost a search.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "lsm/sweep.h"

Sweep *
sweep_create(Reader *reader)
{
	Sweep *sweep = palloc0(sizeof(Sweep));

	sweep->reader = reader;
	sweep->window_context =
		AllocSetContextCreate(CurrentMemoryContext, "widecol window", ALLOCSET_DEFAULT_SIZES);
	key_buffer_init(&sweep->carried);
	return sweep;
}

static bool
covers_tree(const KeySlice *slice, const Tree *tree)
{
	char first[TOKEN_BYTES];
	char last[TOKEN_BYTES];

	if (slice->partition_length > 0)
		return false;
	key_write_token(first, tree->first_token);
	key_write_token(last, tree->last_token);
	return key_cut_compare(&slice->low, &(KeyCut) {first, TOKEN_BYTES, false}) <= 0 &&
		   key_cut_compare(&slice->high, &(KeyCut) {last, TOKEN_BYTES, true}) >= 0;
}

/* A scan lives until its query ends, and a query may have one for each partition of a table. */
static void
release_log(Sweep *sweep)
{
	sweep->log = NULL;
	if (sweep->log_context != NULL)
		MemoryContextReset(sweep->log_context);
}

static bool
take_log(Sweep *sweep, const Tree *tree, Manifest *manifest)
{
	MemoryContext caller;

	manifest_read(tree->relation, tree->manifest_block, manifest);
	if (!log_sweep_suits(manifest))
		return false;
	if (sweep->log_context == NULL)
		sweep->log_context = AllocSetContextCreate(GetMemoryChunkContext(sweep), "widecol log copy",
												   ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(sweep->log_context);
	sweep->log = log_sweep_begin(tree, manifest, &sweep->reader->viewpoint);
	MemoryContextSwitchTo(caller);
	if (sweep->log == NULL)
		release_log(sweep);
	return sweep->log != NULL;
}

void
sweep_seek(Sweep *sweep, const Tree *tree, const KeySlice *slice)
{
	Manifest manifest;

	sweep->nparts = 0;
	sweep->stops_early |= sweep->log != NULL;
	release_log(sweep);
	sweep->is_in_log = false;
	resetStringInfo(&sweep->carried);
	if (!sweep->stops_early && covers_tree(slice, tree) && take_log(sweep, tree, &manifest))
		merge_seek_runs(sweep->reader->merge, tree, slice, &manifest);
	else
		reader_seek(sweep->reader, tree, slice, false);
}

static EntryBlock *
block_of(const Sweep *sweep, int part)
{
	return sweep->stretches[part].source->block;
}

static bool *
hidden_flags(Sweep *sweep, int part)
{
	if (sweep->hidden[part] == NULL)
		sweep->hidden[part] =
			MemoryContextAllocZero(sweep->window_context, block_of(sweep, part)->nentries);
	return sweep->hidden[part];
}

/* Hides a row and those after it in its chain. Returns the first row past them. */
static int
hide_chain_from(Sweep *sweep, int part, int row)
{
	const EntryBlock *block = block_of(sweep, part);
	bool *hidden = hidden_flags(sweep, part);

	do
		hidden[row++] = true;
	while (row < sweep->stretches[part].end && block_hidden(block, HIDDEN_CONTINUES, row));
	return row;
}

static int
first_row_past(const Sweep *sweep, int part, const KeyCut *cut)
{
	const Stretch *stretch = &sweep->stretches[part];

	return stretch->first + stretch_count_below(sweep->reader->merge, stretch, cut);
}

static void
hide_in_older_sources(Sweep *sweep, const Position *hider, int age)
{
	for (int part = 0; part < sweep->nparts; part++)
	{
		int row;

		if (sweep->stretches[part].source->age <= age)
			continue;
		row = first_row_past(sweep, part, &(KeyCut) {hider->data, hider->length, true});
		if (row < sweep->stretches[part].end &&
			positions_share_chain(hider, block_position(block_of(sweep, part), row)))
			hide_chain_from(sweep, part, row);
	}
	if (sweep->last_hider == NULL || position_compare(hider, sweep->last_hider) > 0)
		sweep->last_hider = hider;
}

static void
judge_part(Sweep *sweep, int part)
{
	const Stretch *stretch = &sweep->stretches[part];
	EntryBlock *block = block_of(sweep, part);
	const Datum *kinds = block->vectors[HIDDEN_KIND].values;
	const Datum *xids = block->vectors[HIDDEN_XID].values;
	const Datum *cids = block->vectors[HIDDEN_CID].values;
	Viewpoint *viewpoint = &sweep->reader->viewpoint;
	int row = stretch->first;

	if (!block_has_hidden(block, HIDDEN_KIND) && !block_has_hidden(block, HIDDEN_XID))
		return;
	while (row < stretch->end)
	{
		int at = row++;
		EntryKind kind = (EntryKind) kinds[at];

		if (kind == ENTRY_LOCK ||
			!viewpoint_sees(viewpoint, (TransactionId) xids[at], (CommandId) cids[at], kind))
			hidden_flags(sweep, part)[at] = true;
		else if (kind == ENTRY_INSERT)
		{
			/* A load leaves long stretches of inserts by one command. */
			while (row < stretch->end &&
				   (kinds[row] | (xids[row] ^ xids[at]) | (cids[row] ^ cids[at])) == ENTRY_INSERT)
				row++;
		}
		else
		{
			if (kind_is_tombstone(kind))
			{
				hidden_flags(sweep, part)[at] = true;
				sweep->reader->merge->query.counters.tombstones++;
			}
			if (row < stretch->end && block_hidden(block, HIDDEN_CONTINUES, row))
				row = hide_chain_from(sweep, part, row);
			hide_in_older_sources(sweep, block_position(block, at), stretch->source->age);
		}
	}
}

static void
apply_deletions(Sweep *sweep, int part)
{
	Merge *merge = sweep->reader->merge;
	EntryBlock *block = block_of(sweep, part);
	const Position *first = block_position(block, sweep->stretches[part].first);
	const Position *last = block_position(block, sweep->stretches[part].end - 1);
	KeySlice span = {{first->data, first->length, false}, {last->data, last->length, true}};
	const Deletion *deletion;
	int next = 0;

	while ((deletion = deletion_list_next(&merge->deletions, &span, &next)) != NULL)
	{
		KeySlice slice = deletion_slice(deletion);
		bool *hidden;
		int end;

		if (!viewpoint_sees(&sweep->reader->viewpoint, deletion->xid, deletion->cid, ENTRY_DELETE))
			continue;
		hidden = hidden_flags(sweep, part);
		end = first_row_past(sweep, part, &slice.high);
		for (int row = first_row_past(sweep, part, &slice.low); row < end; row++)
		{
			bool covered = block_hidden(block, HIDDEN_GENERATION, row) < deletion->generation;

			merge->query.counters.tombstones += covered && !hidden[row];
			hidden[row] |= covered;
		}
	}
}

/* False if it met a transaction that the commit log has forgotten. */
static bool
judge_window(Sweep *sweep)
{
	MemoryContextReset(sweep->window_context);
	memset(sweep->hidden, 0, sweep->nparts * sizeof(bool *));
	sweep->reader->viewpoint.outdated = false;
	sweep->last_hider = NULL;

	if (sweep->carried.len > 0)
		hide_in_older_sources(sweep, (const Position *) sweep->carried.data, PG_INT32_MIN);
	for (int part = 0; part < sweep->nparts; part++)
		judge_part(sweep, part);
	for (int part = 0; part < sweep->nparts && sweep->reader->merge->deletions.count > 0; part++)
		apply_deletions(sweep, part);
	return !sweep->reader->viewpoint.outdated;
}

static Selection
select_seen(Sweep *sweep, int part)
{
	const Stretch *stretch = &sweep->stretches[part];
	Selection seen = selection_create(block_of(sweep, part), stretch->first, stretch->end,
									  sweep->hidden[part], sweep->window_context);

	sweep->reader->merge->query.counters.hidden_versions +=
		stretch->end - stretch->first - seen.count;
	return seen;
}

static bool
next_window(Sweep *sweep)
{
	Reader *reader = sweep->reader;
	Merge *merge = reader->merge;
	ScanCounters *counters = &merge->query.counters;
	int64 tombstones = counters->tombstones;

	sweep->nparts = merge_next_window(merge, reader->columns, sweep->stretches, sweep->nparts);
	if (!judge_window(sweep))
	{
		/* VACUUM has frozen those entries, or dropped them. */
		merge_reopen(merge);
		sweep->nparts = merge_next_window(merge, reader->columns, sweep->stretches, 0);
		if (!judge_window(sweep))
			reader_report_unfrozen(reader);
	}

	if (sweep->last_hider != NULL && (const char *) sweep->last_hider != sweep->carried.data)
		position_save(&sweep->carried, sweep->last_hider);
	for (int part = 0; part < sweep->nparts; part++)
		sweep->seen[part] = select_seen(sweep, part);
	counters->hidden_versions -= counters->tombstones - tombstones;
	return sweep->nparts > 0;
}

/* If the log was flushed meanwhile, the merge has yielded its rows from some position on. */
static bool
next_of_log(Sweep *sweep)
{
	Merge *merge = sweep->reader->merge;
	MemoryContext caller;

	MemoryContextReset(sweep->window_context);
	caller = MemoryContextSwitchTo(sweep->window_context);
	sweep->nparts = log_sweep_next(sweep->log, sweep->reader->columns,
								   merge->nomitted > 0 ? NULL : &merge->omitted_below, sweep->seen);
	MemoryContextSwitchTo(caller);
	if (sweep->nparts > 0)
		merge->query.counters.memtable_entries += sweep->seen[0].block->nentries;
	else
		release_log(sweep);
	return sweep->nparts > 0;
}

bool
sweep_next(Sweep *sweep)
{
	if (!sweep->is_in_log && next_window(sweep))
		return true;
	sweep->is_in_log = true;
	return sweep->log != NULL && next_of_log(sweep);
}
