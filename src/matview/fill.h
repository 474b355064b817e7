/*
 * fill.h
 *	  Runs a view's query over the whole of its base.
 */
#ifndef WIDECOL_FILL_H
#define WIDECOL_FILL_H

#include "executor/tuptable.h"
#include "utils/relcache.h"
#include "utils/snapshot.h"

/* Is called in a short-lived memory context. */
typedef void (*ViewRowVisitor)(Relation view, TupleTableSlot *row, void *argument);

/* Returns the number of rows. */
extern uint64 view_run_query(Relation view, Relation base, Snapshot snapshot, ViewRowVisitor visit,
							 void *argument);

/* Replaces the view's rows. The caller has the view to itself, and keeps writers from the base. */
extern uint64 view_fill(Relation view, Relation base);

#endif
