/*
 * insert_buffer.h
 *	  Gathers the rows of one INSERT statement into batches, as COPY does.
 */
#ifndef WIDECOL_INSERT_BUFFER_H
#define WIDECOL_INSERT_BUFFER_H

#include "executor/tuptable.h"
#include "utils/relcache.h"

extern void insert_buffer_init(void);

/* False if the caller must insert the row itself. A duplicate key is reported later. */
extern bool insert_buffer_add(Relation relation, TupleTableSlot *slot, CommandId cid);

/* Call before reading or writing a table from outside the executor. */
extern void insert_buffer_interrupt(void);

#endif
