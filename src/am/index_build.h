/*
 * index_build.h
 *	  The callbacks that build an index. They give btree no rows.
 */
#ifndef WIDECOL_INDEX_BUILD_H
#define WIDECOL_INDEX_BUILD_H

#include "access/tableam.h"

extern double index_build_scan(Relation relation, Relation index, struct IndexInfo *info,
							   bool allow_sync, bool any_visible, bool progress,
							   BlockNumber start_block, BlockNumber nblocks,
							   IndexBuildCallback callback, void *callback_state,
							   TableScanDesc scan);

extern void index_build_concurrently(Relation relation, Relation index, struct IndexInfo *info,
									 Snapshot snapshot, struct ValidateIndexState *state);

#endif
