/*
 * selection.h
 *	  Some rows of a block.
 */
#ifndef WIDECOL_SELECTION_H
#define WIDECOL_SELECTION_H

#include "format/block.h"

typedef struct Selection
{
	EntryBlock *block;
	const uint16 *rows; /* ascending */
	int count;
} Selection;

/* The rows from "first" up to "end" but those flagged in "hidden", which may be NULL. */
extern Selection selection_create(EntryBlock *block, int first, int end, const bool *hidden,
								  MemoryContext context);

#endif
