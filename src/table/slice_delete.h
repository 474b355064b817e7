/*
 * slice_delete.h
 *	  Deletes all the rows of a slice at once.
 */
#ifndef WIDECOL_SLICE_DELETE_H
#define WIDECOL_SLICE_DELETE_H

#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "format/slice.h"

/* False if a trigger or an index needs each row. */
extern bool slice_delete_is_possible(Relation relation);

/*
 * Deletes the rows that a snapshot sees in a slice of one partition, and adds them to *count.
 * False, with nothing done, if they must be deleted one by one.
 */
extern bool slice_delete(Relation relation, const KeySlice *slice, Snapshot snapshot, CommandId cid,
						 uint64 *count);

#endif
