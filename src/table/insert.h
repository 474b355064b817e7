/*
 * insert.h
 *	  Starts new chains, and keeps a primary key unique.
 */
#ifndef WIDECOL_INSERT_H
#define WIDECOL_INSERT_H

#include "executor/tuptable.h"

#include "table/table.h"

/*
 * Gives each insert a chain of its own, in its position, and appends it. Under a primary key, one
 * whose key is taken is left out, and flagged in "duplicate". Waits for other writers of the keys.
 */
extern void insert_entries(WideTable *table, const Entry *entries, int count, bool *duplicate);

/* Inserts rows and sets each slot's ctid, which for one that is left out is handle_is_duplicate. */
extern void insert_rows(Relation relation, TupleTableSlot **slots, int count, CommandId cid);

#endif
