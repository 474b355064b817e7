/*
 * merge.c
 *	  Yields all the entries of a slice of one tree, in order.
 *
 * Entries come in spans: as many from one block as precede every other source's next entry. A
 * search finds where a span ends, so that most entries need no position built or compared.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "lsm/merge.h"

Merge *
merge_create(const Manifest *fixed)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "widecol merge", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Merge *merge = palloc0(sizeof(Merge));

	merge->context = context;
	merge->fixed = fixed;
	initStringInfo(&merge->waiting_bound);
	initStringInfo(&merge->low);
	initStringInfo(&merge->high);
	initStringInfo(&merge->previous);
	MemoryContextSwitchTo(caller);
	return merge;
}

void
merge_destroy(Merge *merge)
{
	MemoryContextDelete(merge->context);
}

KeyCut
key_cut_save(StringInfo buffer, KeyCut cut)
{
	resetStringInfo(buffer);
	appendBinaryStringInfo(buffer, cut.prefix, cut.length);
	cut.prefix = buffer->data;
	return cut;
}

static Position *
position_of(Source *source)
{
	return block_position(source->block, source->row);
}

/* Whether an entry comes before a cut, in the merge's direction. */
static bool
precedes(const Merge *merge, EntryBlock *block, int row, const KeyCut *cut)
{
	bool below = cut->length == 0 ? cut->after : position_is_below(block_position(block, row), cut);

	return below != merge->query.backward;
}

static int
step_of(const Merge *merge)
{
	return merge->query.backward ? -1 : 1;
}

/* Counts the entries from "row" on that precede a cut, given that "least" do and "most" may. */
static int
count_preceding(const Merge *merge, EntryBlock *block, int row, int least, int most,
				const KeyCut *cut)
{
	while (least < most)
	{
		int middle = (least + most) / 2;

		if (precedes(merge, block, row + middle * step_of(merge), cut))
			least = middle + 1;
		else
			most = middle;
	}
	return least;
}

static int
first_row(const Merge *merge, const EntryBlock *block)
{
	return merge->query.backward ? block->nentries - 1 : 0;
}

static SourceResult
next_block(const Merge *merge, Source *source)
{
	SourceResult result = source->methods->next(source);

	if (result == SOURCE_READY)
		source->row = first_row(merge, source->block);
	return result;
}

static SourceResult
seek_source(const Merge *merge, Source *source)
{
	const KeySlice *slice = &merge->query.slice;
	SourceResult result = source->methods->seek(source);
	EntryBlock *block = source->block;
	int skipped;

	if (result != SOURCE_READY)
		return result;
	skipped = count_preceding(merge, block, first_row(merge, block), 0, block->nentries,
							  merge->query.backward ? &slice->high : &slice->low);
	if (skipped == block->nentries)
		return next_block(merge, source);
	source->row = first_row(merge, block) + skipped * step_of(merge);
	return SOURCE_READY;
}

static void
drop_sources_not_in(Merge *merge, const Manifest *manifest)
{
	for (int i = merge->nsources - 1; i >= 0; i--)
	{
		Source *source = merge->sources[i];
		const Stream *stream = manifest ? manifest_find_stream(manifest, source->stream.id) : NULL;

		if (stream != NULL)
			source->stream = *stream;
		else
		{
			merge->sources[i] = merge->sources[--merge->nsources];
			MemoryContextDelete(source->context);
		}
	}
}

/* Makes the source of a segment or else a run active, if it has anything. False if stale. */
static bool
activate(Merge *merge, const LogSegment *segment, const Run *run)
{
	uint64 stream_id = segment ? segment->stream.id : run->stream.id;
	Source *source = NULL;
	SourceResult result;

	for (int i = 0; i < merge->nsources; i++)
		if (merge->sources[i]->stream.id == stream_id)
			source = merge->sources[i];
	if (source == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(merge->context);

		source = segment ? memtable_source_create(&merge->query, segment)
						 : run_source_create(&merge->query, run);
		merge->sources[merge->nsources++] = source;
		MemoryContextSwitchTo(caller);
	}

	result = seek_source(merge, source);
	if (result == SOURCE_READY)
		merge->active[merge->nactive++] = source;
	return result != SOURCE_STALE;
}

/* The run counts as skipped until then. False if stale. */
static bool
activate_run(Merge *merge, const Run *run)
{
	SourceQuery *query = &merge->query;

	if (!run_may_hold(&query->tree, run, &query->slice))
		return true;
	query->counters.runs_skipped--;
	query->counters.runs_read++;
	return activate(merge, NULL, run);
}

static bool
activate_all(Merge *merge, const Manifest *manifest)
{
	const KeySlice *slice = &merge->query.slice;
	ClusteringBounds wanted = clustering_bounds_of_slice(slice);

	merge->nactive = merge->nwaiting = 0;
	drop_sources_not_in(merge, manifest);
	for (int i = manifest->nsegments - 1; i >= 0; i--)
		if (manifest->segments[i].nentries > 0 && !activate(merge, &manifest->segments[i], NULL))
			return false;

	merge->query.counters.runs_skipped += manifest->nruns;
	for (const Run *run = manifest->runs; run < manifest->runs + manifest->nruns; run++)
	{
		if (slice->partition_length == 0 && !activate_run(merge, run))
			return false;
		if (slice->partition_length > 0 && clustering_bounds_overlap(&run->bounds, &wanted))
			merge->waiting[merge->nwaiting++] = *run;
	}
	return true;
}

static void
open_sources(Merge *merge)
{
	const Tree *tree = &merge->query.tree;
	Manifest manifest;

	merge->span = 0;
	merge->current = NULL;
	if (merge->fixed != NULL)
	{
		if (!activate_all(merge, merge->fixed))
			elog(ERROR, "an input of a widecol compaction was freed");
		return;
	}

	do
	{
		CHECK_FOR_INTERRUPTS();
		manifest_read(tree->relation, tree->manifest_block, &manifest);
	} while (!activate_all(merge, &manifest));
}

/* Opens the sources again, at or past the positions that have a prefix. */
static void
restart(Merge *merge, const char *prefix, int length, bool past)
{
	SourceQuery *query = &merge->query;

	if (query->backward)
		query->slice.high = key_cut_save(&merge->high, (KeyCut){prefix, length, !past});
	else
		query->slice.low = key_cut_save(&merge->low, (KeyCut){prefix, length, past});
	open_sources(merge);
}

void
merge_seek(Merge *merge, const Tree *tree, const KeySlice *slice, bool backward)
{
	SourceQuery *query = &merge->query;

	query->slice.low = key_cut_save(&merge->low, slice->low);
	query->slice.high = key_cut_save(&merge->high, slice->high);
	query->slice.partition_length = slice->partition_length;
	query->backward = backward;
	if (query->tree.file_id != tree->file_id)
		drop_sources_not_in(merge, NULL);
	query->tree = *tree;
	resetStringInfo(&merge->previous);
	open_sources(merge);
}

void
merge_skip_prefix(Merge *merge, int length)
{
	resetStringInfo(&merge->previous);
	restart(merge, merge_position(merge)->data, length, true);
}

/* Moves the source of the last span past it. */
static void
finish_span(Merge *merge)
{
	Source *source = merge->current;
	const Position *last = position_save(&merge->previous, merge_position(merge));
	SourceResult result = SOURCE_READY;

	merge->current = NULL;
	source->row = merge->row + step_of(merge);
	if (source->row < 0 || source->row == source->block->nentries)
		result = next_block(merge, source);

	if (result == SOURCE_STALE)
		restart(merge, last->data, last->length, true);
	else if (result == SOURCE_END)
	{
		int at = 0;

		while (merge->active[at] != source)
			at++;
		merge->nactive--;
		memmove(&merge->active[at], &merge->active[at + 1],
				(merge->nactive - at) * sizeof(Source *));
	}
}

static bool
comes_first(const Merge *merge, Source *source, Source *other)
{
	return other == NULL ||
		   position_compare(position_of(source), position_of(other)) * step_of(merge) < 0;
}

/* Counts the entries of a source's block that precede a cut, given that the first does. */
static int
measure_span(const Merge *merge, Source *source, const KeyCut *cut)
{
	EntryBlock *block = source->block;
	int most = merge->query.backward ? source->row + 1 : block->nentries - source->row;
	int least = 1;

	/* Gallop, as spans tend to be either very short or long. */
	for (int probe = 1; probe < most; probe *= 8)
	{
		if (!precedes(merge, block, source->row + probe * step_of(merge), cut))
			most = probe;
		else
			least = probe + 1;
	}
	return count_preceding(merge, block, source->row, least, most, cut);
}

/* Returns the source with the first entry, and sets the runner-up. Either may be NULL. */
static Source *
rank_sources(Merge *merge)
{
	Source *best = NULL;

	merge->runner_up = NULL;
	for (int i = 0; i < merge->nactive; i++)
	{
		Source *source = merge->active[i];

		if (comes_first(merge, source, best))
		{
			merge->runner_up = best;
			best = source;
		}
		else if (comes_first(merge, source, merge->runner_up))
			merge->runner_up = source;
	}
	return best;
}

/* The waiting run that the merge reaches first, and a cut that none of its entries precedes. */
static Run *
nearest_waiting_run(Merge *merge, KeyCut *cut)
{
	const KeySlice *slice = &merge->query.slice;
	bool backward = merge->query.backward;
	StringInfo bound = &merge->waiting_bound;
	Run *nearest = merge->waiting;

	for (Run *run = nearest + 1; run < merge->waiting + merge->nwaiting; run++)
		if (backward ? clustering_prefix_precedes(nearest->bounds.max, run->bounds.max)
					 : clustering_prefix_precedes(run->bounds.min, nearest->bounds.min))
			nearest = run;

	resetStringInfo(bound);
	appendBinaryStringInfo(bound, slice->low.prefix, slice->partition_length);
	clustering_prefix_append(bound, backward ? nearest->bounds.max : nearest->bounds.min);
	*cut = (KeyCut){bound->data, bound->len, backward};
	return nearest;
}

/* Returns the source with the first entry, and brings "end" in to the next waiting run. */
static Source *
choose_source(Merge *merge, KeyCut *end)
{
	for (;;)
	{
		Source *best = rank_sources(merge);
		const Position *last = (const Position *) merge->previous.data;
		KeyCut bound;
		Run *run;
		bool stale;

		*end = merge->query.backward ? merge->query.slice.low : merge->query.slice.high;
		if (merge->nwaiting == 0)
			return best;
		run = nearest_waiting_run(merge, &bound);
		if (best != NULL && precedes(merge, best->block, best->row, &bound))
		{
			if (key_cut_compare(&bound, end) * step_of(merge) < 0)
				*end = bound;
			return best;
		}

		stale = !activate_run(merge, run);
		*run = merge->waiting[--merge->nwaiting];
		if (stale && merge->previous.len > 0)
			restart(merge, last->data, last->length, true);
		else if (stale)
			open_sources(merge);
	}
}

bool
merge_next_span(Merge *merge)
{
	Source *best;
	Source *second;
	KeyCut end;

	CHECK_FOR_INTERRUPTS();
	if (merge->current != NULL)
		finish_span(merge);

	best = choose_source(merge, &end);
	second = merge->runner_up;
	if (best == NULL || !precedes(merge, best->block, best->row, &end))
		return false;
	if (second != NULL && precedes(merge, second->block, second->row, &end))
		end =
			(KeyCut){position_of(second)->data, position_of(second)->length, merge->query.backward};

	merge->current = best;
	merge->block = best->block;
	merge->row = best->row;
	merge->span = measure_span(merge, best, &end) - 1;
	merge->starts_chain =
		merge->previous.len == 0 ||
		!positions_share_chain((const Position *) merge->previous.data, position_of(best));
	return true;
}

bool
merge_at_newest(Merge *merge)
{
	const Position *position;

	Assert(merge->query.backward);
	if (block_hidden(merge->block, HIDDEN_CONTINUES, merge->row))
		return false;
	if (merge->span > 0)
		return true;

	position = merge_position(merge);
	if (merge->runner_up != NULL && positions_share_chain(position, position_of(merge->runner_up)))
		return false;
	for (int i = 0; i < merge->nwaiting; i++)
	{
		KeySlice chain = position_slice(position, position_chain_length(position));
		ClusteringBounds bounds = clustering_bounds_of_slice(&chain);

		if (clustering_bounds_overlap(&merge->waiting[i].bounds, &bounds))
			return false;
	}
	return true;
}

bool
merge_refresh(Merge *merge)
{
	bool starts_chain = merge->starts_chain;
	Position *wanted = position_copy(merge_position(merge));
	bool found;

	resetStringInfo(&merge->previous);
	restart(merge, wanted->data, wanted->length, false);
	found = merge_next_span(merge) && position_compare(merge_position(merge), wanted) == 0;
	if (!found)
	{
		merge->current = NULL;
		merge->span = 0;
		position_save(&merge->previous, wanted);
	}
	merge->starts_chain = starts_chain;
	pfree(wanted);
	return found;
}

bool
merge_load_block(Merge *merge, const ColumnSet *columns)
{
	while (!merge->current->methods->load(merge->current, columns))
		if (!merge_refresh(merge))
			return false;
	merge->current->loaded = columns;
	return true;
}
