/*
 * batches.h
 *	  Lets a parent node take a scan's rows in batches, in place of ExecProcNode.
 *
 * The scan must come from paths_make_batch_source.
 */
#ifndef WIDECOL_BATCHES_H
#define WIDECOL_BATCHES_H

#include "nodes/execnodes.h"

#include "lsm/sweep.h"

/* At least one row, which lasts until the next call; NULL at the end. */
extern const Selection *batches_next(PlanState *scan);

/* A member of the scan's target list, counting from 0, for some rows of the last batch. */
extern Vector batches_output(PlanState *scan, int member, const Selection *rows);

/* Narrows such rows to those for which a member is true, listing them in "room". */
extern void batches_narrow(PlanState *scan, int member, Selection *rows, uint16 *room);

#endif
