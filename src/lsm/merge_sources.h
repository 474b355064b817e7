/*
 * merge_sources.h
 *	  What the two ways of reading a merge share. Only merge.c and window.c include this.
 */
#ifndef WIDECOL_MERGE_SOURCES_H
#define WIDECOL_MERGE_SOURCES_H

#include "lsm/merge.h"

static inline Position *
position_of(Source *source)
{
	return block_position(source->block, source->row);
}

/* Whether an entry comes before a cut, in the merge's direction. */
static inline bool
precedes(const Merge *merge, EntryBlock *block, int row, const KeyCut *cut)
{
	bool below = cut->length == 0 ? cut->after : position_is_below(block_position(block, row), cut);

	return below != merge->query.backward;
}

static inline const KeyCut *
end_of_slice(const Merge *merge)
{
	return merge->query.backward ? &merge->query.slice.low : &merge->query.slice.high;
}

static inline int
step_of(const Merge *merge)
{
	return merge->query.backward ? -1 : 1;
}

/* Counts the entries from "row" on that precede a cut, given that "least" do and "most" may. */
static inline int
count_preceding(const Merge *merge, EntryBlock *block, int row, int least, int most,
				const KeyCut *cut)
{
	if (merge->query.backward)
		return most - block_count_below(block, row - most + 1, row - least + 1, cut);
	return least + block_count_below(block, row + least, row + most, cut);
}

/* How many entries are left in a source's block. */
static inline int
count_left(const Merge *merge, const Source *source)
{
	return merge->query.backward ? source->row + 1 : source->block->nentries - source->row;
}

/* What a run's Bloom filter says of the slice's partition. */
extern bool merge_run_may_hold(Merge *merge, const Run *run);

/* Returns the state in which it found the tree. */
extern TreeState merge_open_sources(Merge *merge);

/* Moves the slice's near end to, or past, the positions that have a prefix, and returns it. */
extern const KeyCut *merge_narrow_slice(Merge *merge, const char *prefix, int length, bool past);

/* Moves a source to a row, which may be just outside its block. False if stale. */
extern bool merge_move_source(Merge *merge, Source *source, int row);

/* Makes a waiting run active. */
extern void merge_end_wait(Merge *merge, WaitingRun *waiting);

/* False if stale. */
extern bool merge_load_source(Source *source, const ColumnSet *columns, Excerpt rows);

#endif
