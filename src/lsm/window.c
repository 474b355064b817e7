/*
 * window.c
 *	  Reads a merge's sources side by side, for a reader that needs no order.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "lsm/merge_sources.h"
#include "lsm/window.h"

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
		if (!merge_move_source(merge, stretches[i].source, stretches[i].end))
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
		if (!merge_load_source(source, columns, all))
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
			merge_end_wait(merge, &merge->waiting[merge->nwaiting - 1]);
		count = find_window(merge, stretches);
		if (load_window(stretches, count, columns))
			return count;
		merge_reopen(merge);
	}
}
