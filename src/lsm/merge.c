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

/* Most reads want a few rows, so no more than these are decoded until they have been read. */
#define FIRST_ROWS_DECODED 64

Merge *
merge_create(const Manifest *fixed)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "widecol merge", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Merge *merge = palloc0(sizeof(Merge));

	merge->context = context;
	merge->fixed = fixed;
	key_buffer_init(&merge->waiting_bound);
	key_buffer_init(&merge->low);
	key_buffer_init(&merge->high);
	key_buffer_init(&merge->omitted_bound);
	key_buffer_init(&merge->previous);
	MemoryContextSwitchTo(caller);
	return merge;
}

void
merge_release(Merge *merge)
{
	while (merge->nsources > 0)
		source_destroy(merge->sources[--merge->nsources]);
	if (merge->deletion_context != NULL)
		MemoryContextReset(merge->deletion_context);
	merge->deletions = (DeletionList) {0};
	merge->current = NULL;
	merge->nverdicts = 0;
}

void
merge_destroy(Merge *merge)
{
	merge_release(merge);
	MemoryContextDelete(merge->context);
}

static void
prepare_for_new_owner(Merge *merge, MemoryContext parent, const SourceQuery *query)
{
	MemoryContextSetParent(merge->context, parent);
	merge->query.filters = query->filters;
	merge->query.nfilters = query->nfilters;
	merge->query.counters = query->counters;
	for (int i = 0; i < merge->nsources; i++)
		merge->sources[i]->loaded = NULL;
}

void
merge_exchange(Merge **a, Merge **b)
{
	Merge *first = *a;
	MemoryContext parent = MemoryContextGetParent(first->context);
	SourceQuery query = first->query;

	prepare_for_new_owner(first, MemoryContextGetParent((*b)->context), &(*b)->query);
	prepare_for_new_owner(*b, parent, &query);
	*a = *b;
	*b = first;
}

KeyCut
key_cut_save(StringInfo buffer, KeyCut cut)
{
	cut.prefix = key_buffer_set(buffer, cut.prefix, cut.length);
	return cut;
}

KeySlice
key_slice_save(StringInfo low, StringInfo high, const KeySlice *slice)
{
	KeySlice saved = *slice;

	saved.low = key_cut_save(low, slice->low);
	saved.high = key_cut_save(high, slice->high);
	return saved;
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

static const KeyCut *
end_of_slice(const Merge *merge)
{
	return merge->query.backward ? &merge->query.slice.low : &merge->query.slice.high;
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
	if (merge->query.backward)
		return most - block_count_below(block, row - most + 1, row - least + 1, cut);
	return least + block_count_below(block, row + least, row + most, cut);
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
	const KeyCut *start = merge->query.backward ? &slice->high : &slice->low;
	SourceResult result = source->methods->seek(source);
	EntryBlock *block = source->block;
	int skipped = 0;

	if (result != SOURCE_READY)
		return result;

	/* A large partition tends to begin and end a block. */
	if (precedes(merge, block, first_row(merge, block), start))
		skipped = count_preceding(merge, block, first_row(merge, block), 1, block->nentries, start);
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
		const Stream *stream = manifest_find_stream(manifest, source->stream.id);

		if (stream != NULL)
			source->stream = *stream;
		else
		{
			merge->sources[i] = merge->sources[--merge->nsources];
			source_destroy(source);
		}
	}
}

/* Makes the source of a segment or else a run active, if it has anything. False if stale. */
static bool
activate(Merge *merge, const LogSegment *segment, const Run *run, int age)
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

		if (segment == NULL)
			source = run_source_create(&merge->query, run);
		else if (merge->fixed != NULL)
			source = flush_source_create(&merge->query, segment);
		else
			source = memtable_source_create(&merge->query, segment);
		merge->sources[merge->nsources++] = source;
		MemoryContextSwitchTo(caller);
	}

	source->age = age;
	result = seek_source(merge, source);
	if (result == SOURCE_READY)
		merge->active[merge->nactive++] = source;
	return result != SOURCE_STALE;
}

static bool
may_hold_partition(Merge *merge, const Run *run)
{
	const SourceQuery *query = &merge->query;
	uint64 hash = slice_partition_hash(&query->slice);
	FilterVerdict verdict = {run->stream.id};

	if (hash != merge->filtered_hash || merge->nverdicts == MAX_RUNS)
		merge->nverdicts = 0;
	merge->filtered_hash = hash;
	for (int i = 0; i < merge->nverdicts; i++)
		if (merge->verdicts[i].stream_id == run->stream.id)
			return merge->verdicts[i].may_hold;

	verdict.may_hold = run_may_hold_partition(&query->tree, run, hash);
	merge->verdicts[merge->nverdicts++] = verdict;
	return verdict.may_hold;
}

/* The run counts as skipped until then. False if stale. */
static bool
activate_run(Merge *merge, const Run *run, int age)
{
	SourceQuery *query = &merge->query;

	if (query->slice.partition_length > 0 && !may_hold_partition(merge, run))
		return true;
	query->counters.runs_skipped--;
	query->counters.runs_read++;
	return activate(merge, NULL, run, age);
}

/* Copies, as another merge may change the cache. False if stale. */
static bool
copy_deletions(Merge *merge, const Manifest *manifest)
{
	const DeletionList *all = deletions_read(&merge->query.tree, manifest);
	const Deletion *deletion;
	int next = 0;

	if (merge->deletions.count > 0)
		MemoryContextReset(merge->deletion_context);
	merge->deletions = (DeletionList) {0};
	while (all != NULL && (deletion = deletion_list_next(all, &merge->query.slice, &next)))
	{
		MemoryContext caller;

		if (merge->deletion_context == NULL)
			merge->deletion_context =
				AllocSetContextCreate(merge->context, "widecol deletions", ALLOCSET_SMALL_SIZES);
		caller = MemoryContextSwitchTo(merge->deletion_context);
		deletion_list_add(&merge->deletions,
						  memcpy(palloc(deletion->size), deletion, deletion->size));
		MemoryContextSwitchTo(caller);
	}
	return all != NULL;
}

static void
make_room_for_waiting(Merge *merge, int count)
{
	if (count <= merge->waiting_capacity)
		return;
	merge->waiting = MemoryContextAlloc(merge->context, count * sizeof(WaitingRun));
	merge->waiting_capacity = count;
}

static bool
is_omitted(const Merge *merge, const LogSegment *segment)
{
	for (int i = 0; i < merge->nomitted; i++)
		if (merge->omitted[i] == segment->stream.id)
			return true;
	return false;
}

/* Segments are flushed oldest first. Once one's entries are in a run, they cannot be left out. */
static void
review_omission(Merge *merge, const Manifest *manifest)
{
	if (merge->nomitted == 0 || manifest_find_stream(manifest, merge->omitted[0]) != NULL)
		return;
	merge->nomitted = 0;
	merge->omitted_below = key_cut_save(&merge->omitted_bound, merge->query.slice.low);
}

static bool
activate_all(Merge *merge, const Manifest *manifest)
{
	const KeySlice *slice = &merge->query.slice;
	ClusteringBounds wanted = clustering_bounds_of_slice(slice);

	merge->nactive = merge->nwaiting = 0;
	drop_sources_not_in(merge, manifest);
	review_omission(merge, manifest);
	for (int i = manifest->nsegments - 1; i >= 0; i--)
		if (manifest->segments[i].nentries > 0 && !is_omitted(merge, &manifest->segments[i]) &&
			!activate(merge, &manifest->segments[i], NULL, -i))
			return false;

	merge->query.counters.runs_skipped += manifest->nruns;
	make_room_for_waiting(merge, manifest->nruns);
	for (const Run *run = manifest->runs; run < manifest->runs + manifest->nruns; run++)
	{
		int age = (int) (manifest->runs + manifest->nruns - run);

		if (slice->partition_length == 0 && !activate_run(merge, run, age))
			return false;
		if (slice->partition_length > 0 && clustering_bounds_overlap(&run->bounds, &wanted))
			merge->waiting[merge->nwaiting++] = (WaitingRun) {*run, age};
	}
	return copy_deletions(merge, manifest);
}

/* Returns the state in which it found the tree. */
static TreeState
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
		return manifest_state(merge->fixed);
	}

	do
	{
		CHECK_FOR_INTERRUPTS();
		manifest_read(tree->relation, tree->manifest_block, &manifest);
	} while (!activate_all(merge, &manifest));
	return manifest_state(&manifest);
}

/* Moves the slice's near end to, or past, the positions that have a prefix, and returns it. */
static const KeyCut *
narrow_slice(Merge *merge, const char *prefix, int length, bool past)
{
	SourceQuery *query = &merge->query;
	KeyCut *near = query->backward ? &query->slice.high : &query->slice.low;

	*near = key_cut_save(query->backward ? &merge->high : &merge->low,
						 (KeyCut) {prefix, length, past != query->backward});
	return near;
}

void
merge_reopen(Merge *merge)
{
	const Position *last = (const Position *) merge->previous.data;

	if (merge->previous.len > 0)
		narrow_slice(merge, last->data, last->length, true);
	open_sources(merge);
}

static void
set_query(Merge *merge, const Tree *tree, const KeySlice *slice, bool backward)
{
	SourceQuery *query = &merge->query;

	query->slice = key_slice_save(&merge->low, &merge->high, slice);
	query->backward = backward;
	if (query->tree.file_id != tree->file_id)
		merge_release(merge);
	query->tree = *tree;
	merge->rows_decoded = 0;
	merge->nomitted = 0;
	merge->previous.len = 0;
}

void
merge_seek(Merge *merge, const Tree *tree, const KeySlice *slice, bool backward)
{
	set_query(merge, tree, slice, backward);
	merge->sought = open_sources(merge);
}

void
merge_seek_runs(Merge *merge, const Tree *tree, const KeySlice *slice, const Manifest *manifest)
{
	set_query(merge, tree, slice, false);
	for (; merge->nomitted < manifest->nsegments; merge->nomitted++)
		merge->omitted[merge->nomitted] = manifest->segments[merge->nomitted].stream.id;
	merge->sought = open_sources(merge);
}

static void
deactivate(Merge *merge, const Source *source)
{
	int at = 0;

	while (merge->active[at] != source)
		at++;
	merge->active[at] = merge->active[--merge->nactive];
}

/* How many entries are left in a source's block. */
static int
count_left(const Merge *merge, const Source *source)
{
	return merge->query.backward ? source->row + 1 : source->block->nentries - source->row;
}

/* Moves a source to a row, which may be just outside its block. False if stale. */
static bool
move_source(Merge *merge, Source *source, int row)
{
	SourceResult result = SOURCE_READY;

	source->row = row;
	if (count_left(merge, source) == 0)
		result = next_block(merge, source);
	if (result == SOURCE_END)
		deactivate(merge, source);
	return result != SOURCE_STALE;
}

void
merge_skip_prefix(Merge *merge, int length)
{
	const KeyCut *cut = narrow_slice(merge, merge_position(merge)->data, length, true);

	merge->previous.len = 0;
	merge->current = NULL;
	merge->span = 0;
	merge->rows_decoded = 0;
	for (int i = merge->nactive - 1; i >= 0; i--)
	{
		Source *source = merge->active[i];
		int left = count_left(merge, source);
		int skipped = count_preceding(merge, source->block, source->row, 0, left, cut);
		SourceResult result = SOURCE_READY;

		source->row += skipped * step_of(merge);
		if (skipped == left)
			result = seek_source(merge, source);
		if (result == SOURCE_END)
			deactivate(merge, source);
		if (result == SOURCE_STALE)
		{
			open_sources(merge);
			return;
		}
	}
}

static void
finish_span(Merge *merge)
{
	Source *source = merge->current;

	position_save(&merge->previous, merge_position(merge));
	merge->current = NULL;
	if (!move_source(merge, source, merge->row + step_of(merge)))
		merge_reopen(merge);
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
	int most = count_left(merge, source);
	int least = 2;

	/* Spans tend to be one entry, the rest of the block, or short. */
	if (most == 1 || !precedes(merge, block, source->row + step_of(merge), cut))
		return 1;
	if (precedes(merge, block, source->row + (most - 1) * step_of(merge), cut))
		return most;
	for (int probe = 2; probe < most; probe *= 4)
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
static WaitingRun *
nearest_waiting_run(Merge *merge, KeyCut *cut)
{
	const KeySlice *slice = &merge->query.slice;
	bool backward = merge->query.backward;
	StringInfo bound = &merge->waiting_bound;
	WaitingRun *nearest = merge->waiting;

	for (WaitingRun *other = nearest + 1; other < merge->waiting + merge->nwaiting; other++)
		if (backward ? clustering_prefix_precedes(nearest->run.bounds.max, other->run.bounds.max)
					 : clustering_prefix_precedes(other->run.bounds.min, nearest->run.bounds.min))
			nearest = other;

	key_buffer_set(bound, slice->low.prefix, slice->partition_length);
	clustering_prefix_append(bound, backward ? nearest->run.bounds.max : nearest->run.bounds.min);
	*cut = (KeyCut) {bound->data, bound->len, backward};
	return nearest;
}

/*
 * The same for one key, read forward. Its first chain comes from the newest source to the oldest,
 * except for locks, which precede every version.
 */
static WaitingRun *
newest_waiting_run(Merge *merge, KeyCut *cut)
{
	static const char first_tiebreaker[TIEBREAKER_BYTES];
	const KeySlice *slice = &merge->query.slice;
	StringInfo bound = &merge->waiting_bound;
	WaitingRun *newest = merge->waiting;
	bool may_hold_locks = false;

	for (WaitingRun *other = newest; other < merge->waiting + merge->nwaiting; other++)
	{
		may_hold_locks |= !other->run.has_no_locks;
		if (other->age < newest->age)
			newest = other;
	}

	key_buffer_set(bound, slice->low.prefix, slice->key_length);
	appendBinaryStringInfo(bound, first_tiebreaker, TIEBREAKER_BYTES);
	*cut = (KeyCut) {bound->data, bound->len, !may_hold_locks};
	return newest;
}

void
merge_forgo_chain(Merge *merge)
{
	if (merge->query.slice.key_length == 0)
		return;
	for (int i = merge->nwaiting - 1; i >= 0; i--)
		if (merge->waiting[i].run.has_no_tiebreakers)
			merge->waiting[i] = merge->waiting[--merge->nwaiting];
}

static void
end_wait(Merge *merge, WaitingRun *waiting)
{
	bool stale = !activate_run(merge, &waiting->run, waiting->age);

	*waiting = merge->waiting[--merge->nwaiting];
	if (stale)
		merge_reopen(merge);
}

/* Returns the source with the first entry, and brings "end" in to the next waiting run. */
static Source *
choose_source(Merge *merge, KeyCut *end)
{
	for (;;)
	{
		Source *best = rank_sources(merge);
		KeyCut bound;
		WaitingRun *run;

		*end = *end_of_slice(merge);
		if (merge->nwaiting == 0)
			return best;
		if (merge->query.slice.key_length > 0 && !merge->query.backward)
			run = newest_waiting_run(merge, &bound);
		else
			run = nearest_waiting_run(merge, &bound);
		if (best != NULL && precedes(merge, best->block, best->row, &bound))
		{
			if (key_cut_compare(&bound, end) * step_of(merge) < 0)
				*end = bound;
			return best;
		}
		end_wait(merge, run);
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
		end = (KeyCut) {position_of(second)->data, position_of(second)->length,
						merge->query.backward};

	merge->current = best;
	merge->block = best->block;
	merge->row = best->row;
	merge->span = measure_span(merge, best, &end) - 1;
	merge->starts_chain =
		merge->previous.len == 0 ||
		!positions_share_chain((const Position *) merge->previous.data, position_of(best));
	return true;
}

/* Whether the current block has an entry of the slice after the current span. */
static bool
block_goes_on(const Merge *merge)
{
	int next = merge->row + (merge->span + 1) * step_of(merge);

	return next >= 0 && next < merge->block->nentries &&
		   precedes(merge, merge->block, next, end_of_slice(merge));
}

bool
merge_at_last(Merge *merge)
{
	const Source *second = merge->runner_up;
	int next = merge->row + step_of(merge);

	if (merge->span > 0 || block_goes_on(merge) ||
		((next < 0 || next == merge->block->nentries) && !merge->current->is_exhausted) ||
		(second != NULL && precedes(merge, second->block, second->row, end_of_slice(merge))))
		return false;
	for (int i = 0; i < merge->nwaiting; i++)
		if (may_hold_partition(merge, &merge->waiting[i].run))
			return false;
	return true;
}

bool
merge_resume_at(Merge *merge, const Tree *tree, const Position *position, const Manifest *current)
{
	if (merge->current == NULL || merge->query.tree.file_id != tree->file_id ||
		position_compare(merge_position(merge), position) != 0)
		return false;

	/* Once a rewrite has dropped an entry, another can take its position. */
	if ((current ? manifest_state(current) : manifest_peek(tree)).rewrites !=
		merge->sought.rewrites)
		return false;

	/* The relation may have been closed and opened again. */
	merge->query.tree = *tree;
	return true;
}

bool
merge_heads_chain(Merge *merge, const Manifest *manifest)
{
	TreeState state = manifest_state(manifest);

	/* A longer cut could lie within the chain. */
	return merge->starts_chain && !merge->query.backward &&
		   merge->query.slice.low.length <= position_chain_length(merge_position(merge)) &&
		   memcmp(&merge->sought, &state, sizeof(state)) == 0;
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

		if (clustering_bounds_overlap(&merge->waiting[i].run.bounds, &bounds))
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

	merge->previous.len = 0;
	narrow_slice(merge, wanted->data, wanted->length, false);
	open_sources(merge);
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

/* False if stale. */
static bool
load_source(Source *source, const ColumnSet *columns, Excerpt rows)
{
	source->loaded = NULL;
	if (source->methods->load(source, columns, rows))
		source->loaded = columns;
	return source->loaded != NULL;
}

static Excerpt
rows_to_decode(Merge *merge)
{
	int count = merge->block->nentries;
	int length = FIRST_ROWS_DECODED;

	if (merge->rows_decoded >= FIRST_ROWS_DECODED)
		return excerpt_of_all(count);
	if (!block_goes_on(merge))
		length = Min(length, merge->span + 1);
	merge->rows_decoded += length;
	if (merge->query.backward)
		return (Excerpt) {count, Max(merge->row + 1 - length, 0), merge->row + 1};
	return (Excerpt) {count, merge->row, Min(merge->row + length, count)};
}

bool
merge_load_block(Merge *merge, const ColumnSet *columns)
{
	while (!load_source(merge->current, columns, rows_to_decode(merge)))
		if (!merge_refresh(merge))
			return false;
	return true;
}

int
stretch_count_below(const Merge *merge, const Stretch *stretch, const KeyCut *cut)
{
	EntryBlock *block = stretch->source->block;
	int count = stretch->end - stretch->first;

	if (count == 0 || precedes(merge, block, stretch->end - 1, cut))
		return count;
	return count_preceding(merge, block, stretch->first, 0, count - 1, cut);
}

static Position *
last_position_of(const Stretch *stretch)
{
	return block_position(stretch->source->block, stretch->end - 1);
}

static void
finish_window(Merge *merge, const Stretch *stretches, int count)
{
	const Position *last = last_position_of(&stretches[0]);

	for (int i = 1; i < count; i++)
		if (position_compare(last_position_of(&stretches[i]), last) > 0)
			last = last_position_of(&stretches[i]);
	position_save(&merge->previous, last);

	for (int i = 0; i < count; i++)
	{
		if (!move_source(merge, stretches[i].source, stretches[i].end))
		{
			merge_reopen(merge);
			return;
		}
	}
}

/* A window ends with the first block to end, so no source has anything in it beyond its block. */
static int
find_window(Merge *merge, Stretch *stretches)
{
	KeyCut end = merge->query.slice.high;
	int count = 0;

	for (int i = 0; i < merge->nactive; i++)
	{
		EntryBlock *block = merge->active[i]->block;
		const Position *last = block_position(block, block->nentries - 1);

		if (position_is_below(last, &end))
			end = (KeyCut) {last->data, last->length, true};
	}
	for (int i = 0; i < merge->nactive; i++)
	{
		Source *source = merge->active[i];
		Stretch *stretch = &stretches[count];

		*stretch = (Stretch) {source, source->row, source->block->nentries};
		stretch->end = stretch->first + stretch_count_below(merge, stretch, &end);
		count += stretch->end > stretch->first;
	}
	return count;
}

/* False if stale. */
static bool
load_window(const Stretch *stretches, int count, const ColumnSet *columns)
{
	for (int i = 0; i < count; i++)
	{
		Source *source = stretches[i].source;
		Excerpt all = excerpt_of_all(source->block->nentries);

		if (source->loaded == columns && excerpt_length(source->block->decoded) == all.count)
			continue;
		if (!load_source(source, columns, all))
			return false;
	}
	return true;
}

int
merge_next_window(Merge *merge, const ColumnSet *columns, Stretch *stretches, int ndone)
{
	Assert(!merge->query.backward && merge->current == NULL);
	if (ndone > 0)
		finish_window(merge, stretches, ndone);
	for (;;)
	{
		int count;

		CHECK_FOR_INTERRUPTS();
		while (merge->nwaiting > 0)
			end_wait(merge, &merge->waiting[merge->nwaiting - 1]);
		count = find_window(merge, stretches);
		if (load_window(stretches, count, columns))
			return count;
		merge_reopen(merge);
	}
}
