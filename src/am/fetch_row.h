/*
 * fetch_row.h
 *	  The callbacks that find a row by its ctid.
 */
#ifndef WIDECOL_FETCH_ROW_H
#define WIDECOL_FETCH_ROW_H

#include "access/tableam.h"

extern bool fetch_row_version(Relation relation, ItemPointer handle, Snapshot snapshot,
							  TupleTableSlot *slot);
extern bool fetch_tid_valid(TableScanDesc scan, ItemPointer handle);
extern void fetch_latest_tid(TableScanDesc scan, ItemPointer handle);
extern bool fetch_satisfies_snapshot(Relation relation, TupleTableSlot *slot, Snapshot snapshot);

#endif
