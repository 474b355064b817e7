/*
 * sweep.h
 *	  Yields the row versions that a snapshot sees, many at a time and in no order.
 *
 * It reads a window of the key space from all sources at once, without merging them. So its speed
 * does not depend on how their entries interleave.
 */
#ifndef WIDECOL_SWEEP_H
#define WIDECOL_SWEEP_H

#include "lsm/log_sweep.h"
#include "lsm/reader.h"
#include "lsm/window.h"

typedef struct Sweep
{
	/* The window: the rows that are seen and, within a partition, all it has of each source. */
	int nparts;
	Stretch stretches[MAX_SOURCES];
	Selection seen[MAX_SOURCES];

	/* The rest is private. */
	Reader *reader;
	MemoryContext window_context;
	bool *hidden[MAX_SOURCES]; /* by row; NULL if none is */
	const Position *last_hider;
	StringInfoData carried; /* the last window's last hider, whose chain may go on */

	/* A log that is read as it is stored, once the runs have been; or NULL. */
	LogSweep *log;
	MemoryContext log_context; /* NULL until there is one */
	bool is_in_log;
	bool stops_early; /* it has left a copy unfinished, so the next would be wasted too */
} Sweep;

/* It takes its snapshot and columns from a reader, and stands in for reader_next. */
extern Sweep *sweep_create(Reader *reader);

/* In place of a forward reader_seek. */
extern void sweep_seek(Sweep *sweep, const Tree *tree, const KeySlice *slice);

/* Moves to the next window, whose blocks last until the next call. False at the end. */
extern bool sweep_next(Sweep *sweep);

#endif
