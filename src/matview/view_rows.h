/*
 * view_rows.h
 *	  Finds, replaces and removes a view's rows by their key.
 */
#ifndef WIDECOL_VIEW_ROWS_H
#define WIDECOL_VIEW_ROWS_H

#include "executor/tuptable.h"
#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "format/entry.h"

/* The version that a snapshot sees under the key of "row", or NULL. Allocates a copy. */
extern Position *view_row_find(Relation view, TupleTableSlot *row, Snapshot snapshot);

/* Either row may be NULL. The caller has just changed the row of the base. */
extern void view_row_change(Relation view, TupleTableSlot *old_row, TupleTableSlot *new_row);

/* Copies the row into a pending batch. */
extern void view_row_add(Relation view, TupleTableSlot *row);

#endif
