/*
 * merge.c
 *	  Yields all the entries of a slice of one tree, in order.
 *
 * Entries come in spans: as many from one block as precede every other source's next entry. A
 * search finds where a span ends, so that most entries need no position built or compared.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "lsm/merge_sources.h"

/* Most reads want a few rows, so no more than these are decoded until they have been read. */
#define FIRST_ROWS_DECODED 64

static void
finish_span(Merge *merge)
{
	Source *source = merge->current;

	position_save(&merge->previous, merge_position(merge));
	merge->current = NULL;
	if (!merge_move_source(merge, source, merge->row + step_of(merge)))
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
		merge_end_wait(merge, run);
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
		if (merge_run_may_hold(merge, &merge->waiting[i].run))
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
	merge_narrow_slice(merge, wanted->data, wanted->length, false);
	merge_open_sources(merge);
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
	while (!merge_load_source(merge->current, columns, rows_to_decode(merge)))
		if (!merge_refresh(merge))
			return false;
	return true;
}
