/*
 * sweep.h
 *	  Yields the row versions that a snapshot sees, many at a time and in no order.
 *
 * It reads a window of the key space from all sources at once, without merging them. So its speed
 * does not depend on how their entries interleave.
 */
#ifndef WIDECOL_SWEEP_H
#define WIDECOL_SWEEP_H

#include "lsm/reader.h"

/* Some rows of a block, in ascending order. */
typedef struct Selection
{
	EntryBlock *block;
	const uint16 *rows;
	int count;
} Selection;

typedef struct Sweep
{
	/* The window: all that it has of each source, and the rows among those that are seen. */
	int nparts;
	Stretch stretches[MAX_SOURCES];
	Selection seen[MAX_SOURCES];

	/* The rest is private. */
	Reader *reader;
	MemoryContext window_context;
	bool *hidden[MAX_SOURCES]; /* by row; NULL if none is */
	const Position *last_hider;
	StringInfoData carried; /* the last window's last hider, whose chain may go on */
} Sweep;

/* It takes its snapshot, columns and slice from a forward reader, in place of reader_next. */
extern Sweep *sweep_create(Reader *reader);

/* Call after each reader_seek. */
extern void sweep_restart(Sweep *sweep);

/* Moves to the next window, whose blocks last until the next call. False at the end. */
extern bool sweep_next(Sweep *sweep);

#endif
