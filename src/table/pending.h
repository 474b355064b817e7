/*
 * pending.h
 *	  Gathers the rows that a statement adds to views, to write them in batches.
 */
#ifndef WIDECOL_PENDING_H
#define WIDECOL_PENDING_H

#include "executor/tuptable.h"
#include "utils/relcache.h"

extern void pending_init(void);

/* The command id of the statement that writes the base. Functions it calls may have moved on. */
extern CommandId writing_command_id(void);

/* Copies the row. */
extern void pending_add(Relation view, TupleTableSlot *row);

/* Call before anything that might read or change a view, and when a statement ends. */
extern void pending_flush(void);

#endif
