/*
 * ranges.c
 *	  Which ranges of a ring a scan's comparisons leave to be read.
 */
#include "postgres.h"

#include "scan/ranges.h"
#include "scan/slices.h"

bool
ranges_depend_on(const Ring *ring, const Comparison *comparison)
{
	if (comparison->use == USE_CHOICE || comparison->use == USE_BOUND)
		return comparison->position < ring->layout.npartition;
	return comparison->use == USE_ROUTE;
}

static int
flag_touched_ranges(const Ring *ring, Slices *slices, bool *touched)
{
	int count = 0;
	KeySlice slice;

	memset(touched, 0, ring->nranges * sizeof(bool));
	while (count < ring->nranges && slices_step(slices, false, &slice))
	{
		int first;
		int last;

		ring_find_slice(ring, &slice, &first, &last);
		for (int range = first; range <= last; range++)
		{
			count += !touched[range];
			touched[range] = true;
		}
	}
	return count;
}

int
ranges_select(const Ring *ring, const KeyLayout *table_layout, const Comparison *comparisons,
			  const NullableDatum *values, int ncomparisons, bool *selected)
{
	/* A local index's entries are placed by their rows' partition keys. */
	const KeyLayout *layout = ring->layout.npartition > 0 ? &ring->layout : table_layout;
	Comparison *deciding = palloc(ncomparisons * sizeof(Comparison));

	for (int i = 0; i < ncomparisons; i++)
	{
		deciding[i] = comparisons[i];
		if (!ranges_depend_on(ring, &comparisons[i]))
			deciding[i].use = USE_NONE;
		else if (comparisons[i].use == USE_ROUTE)
			deciding[i].use = USE_CHOICE;
	}
	return flag_touched_ranges(ring, slices_begin(layout, deciding, values, ncomparisons, false),
							   selected);
}
