/*
 * selection.c
 *	  Some rows of a block.
 */
#include "postgres.h"

#include "lsm/selection.h"

Selection
selection_create(EntryBlock *block, int first, int end, const bool *hidden, MemoryContext context)
{
	static uint16 all_rows[MAX_BLOCK_ENTRIES];
	uint16 *rows;
	int count = 0;

	for (int row = 0; all_rows[MAX_BLOCK_ENTRIES - 1] == 0; row++)
		all_rows[row] = row;
	if (hidden == NULL)
		return (Selection) {block, all_rows + first, end - first};

	rows = MemoryContextAlloc(context, (end - first) * sizeof(uint16));
	for (int row = first; row < end; row++)
	{
		rows[count] = row;
		count += !hidden[row];
	}
	return (Selection) {block, rows, count};
}
