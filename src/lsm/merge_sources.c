/*
 * merge_sources.c
 *	  Opens a merge's memtables and runs, and keeps each at its place in the slice.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "lsm/merge_sources.h"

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

bool
merge_run_may_hold(Merge *merge, const Run *run)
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

	if (query->slice.partition_length > 0 && !merge_run_may_hold(merge, run))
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

TreeState
merge_open_sources(Merge *merge)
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

const KeyCut *
merge_narrow_slice(Merge *merge, const char *prefix, int length, bool past)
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
		merge_narrow_slice(merge, last->data, last->length, true);
	merge_open_sources(merge);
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
	merge->sought = merge_open_sources(merge);
}

void
merge_seek_runs(Merge *merge, const Tree *tree, const KeySlice *slice, const Manifest *manifest)
{
	set_query(merge, tree, slice, false);
	for (; merge->nomitted < manifest->nsegments; merge->nomitted++)
		merge->omitted[merge->nomitted] = manifest->segments[merge->nomitted].stream.id;
	merge->sought = merge_open_sources(merge);
}

static void
deactivate(Merge *merge, const Source *source)
{
	int at = 0;

	while (merge->active[at] != source)
		at++;
	merge->active[at] = merge->active[--merge->nactive];
}

bool
merge_move_source(Merge *merge, Source *source, int row)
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
	const KeyCut *cut = merge_narrow_slice(merge, merge_position(merge)->data, length, true);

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
			merge_open_sources(merge);
			return;
		}
	}
}

void
merge_end_wait(Merge *merge, WaitingRun *waiting)
{
	bool stale = !activate_run(merge, &waiting->run, waiting->age);

	*waiting = merge->waiting[--merge->nwaiting];
	if (stale)
		merge_reopen(merge);
}

bool
merge_load_source(Source *source, const ColumnSet *columns, Excerpt rows)
{
	source->loaded = NULL;
	if (source->methods->load(source, columns, rows))
		source->loaded = columns;
	return source->loaded != NULL;
}
