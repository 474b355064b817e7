/*
 * hollow_index.h
 *	  The primary key's index: an ordinary btree in the catalog, which stores nothing.
 */
#ifndef WIDECOL_HOLLOW_INDEX_H
#define WIDECOL_HOLLOW_INDEX_H

#include "access/tableam.h"
#include "catalog/pg_index.h"

/* Call from each callback that precedes an insertion into the table's index, or a scan of it. */
extern void hollow_index_take_over(Relation relation);

/* Raises an error unless a widecol table can have this index. */
extern void hollow_index_check(Relation relation, Form_pg_index index);

extern IndexFetchTableData *hollow_fetch_begin(Relation relation);
extern void hollow_fetch_reset(IndexFetchTableData *fetch);
extern void hollow_fetch_end(IndexFetchTableData *fetch);
extern bool hollow_fetch_tuple(IndexFetchTableData *fetch, ItemPointer handle, Snapshot snapshot,
							   TupleTableSlot *slot, bool *call_again, bool *all_dead);

extern double hollow_index_build(Relation relation, Relation index, struct IndexInfo *info,
								 bool allow_sync, bool any_visible, bool progress,
								 BlockNumber start_block, BlockNumber nblocks,
								 IndexBuildCallback callback, void *callback_state,
								 TableScanDesc scan);

#endif
