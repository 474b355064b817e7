/*
 * window.h
 *	  Reads a merge's sources side by side, for a reader that needs no order.
 */
#ifndef WIDECOL_WINDOW_H
#define WIDECOL_WINDOW_H

#include "lsm/merge.h"

/* The entries of one source's block from "first" up to "end". */
typedef struct Stretch
{
	Source *source;
	int first;
	int end;
} Stretch;

/*
 * In place of merge_next: takes from each source its entries up
 * to one position, with "columns" decoded, and returns how many stretches that makes. 0 at the end.
 * The merge must run forward. Pass the last window's stretches back, or none to read it again.
 */
extern int merge_next_window(Merge *merge, const ColumnSet *columns, Stretch *stretches, int ndone);

/* How many entries of a stretch lie below a cut. */
extern int stretch_count_below(const Merge *merge, const Stretch *stretch, const KeyCut *cut);

#endif
