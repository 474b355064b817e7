/*
 * hollow_index.h
 *	  The indexes of a widecol table: ordinary btrees in the catalog, which btree never fills.
 */
#ifndef WIDECOL_HOLLOW_INDEX_H
#define WIDECOL_HOLLOW_INDEX_H

#include "access/tableam.h"

/* Call from each callback that precedes an insertion into the table's indexes. */
extern void hollow_index_take_over(Relation relation);

extern IndexFetchTableData *hollow_fetch_begin(Relation relation);
extern void hollow_fetch_reset(IndexFetchTableData *fetch);
extern void hollow_fetch_end(IndexFetchTableData *fetch);
extern bool hollow_fetch_tuple(IndexFetchTableData *fetch, ItemPointer handle, Snapshot snapshot,
							   TupleTableSlot *slot, bool *call_again, bool *all_dead);

#endif
