/*
 * pending.h
 *	  Gathers the rows that a statement adds to views, to write them in batches.
 */
#ifndef WIDECOL_PENDING_H
#define WIDECOL_PENDING_H

#include "executor/tuptable.h"
#include "utils/relcache.h"

extern void pending_init(void);

/* Copies the row. */
extern void pending_add(Relation view, TupleTableSlot *row);

/* Call before anything that might read or change a view, and when a statement ends. */
extern void pending_flush(void);

#endif
