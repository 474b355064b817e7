/*
 * index_build.c
 *	  The callbacks that build an index.
 */
#include "postgres.h"

#include "catalog/index.h"
#include "utils/snapmgr.h"

#include "am/index_build.h"
#include "index/build.h"
#include "index/secondary.h"
#include "table/table.h"

static double
check_primary_key(Relation relation, Relation index)
{
	WideTable *table = wide_table_get(relation);
	DuplicateSearch search;

	/* The statement will go on to rewrite the table by this key, and build the index again. */
	if (!wide_table_is_keyed_by(table, index))
		return wide_table_rows(table);

	search = find_duplicate_key(relation, index, SnapshotSelf);
	report_duplicate_at_build(relation, index, &search);
	return search.rows;
}

static double
fill_secondary(Relation relation, Relation index, const IndexInfo *info, Snapshot snapshot)
{
	double rows = secondary_build(relation, index, snapshot);

	if (info->ii_Unique)
	{
		DuplicateSearch search = secondary_find_duplicate(relation, index);

		report_duplicate_at_build(relation, index, &search);
	}
	return rows;
}

double
index_build_scan(Relation relation, Relation index, IndexInfo *info, bool allow_sync,
				 bool any_visible, bool progress, BlockNumber start_block, BlockNumber nblocks,
				 IndexBuildCallback callback, void *callback_state, TableScanDesc scan)
{
	index_check_kind(relation, index->rd_rel->relam, index->rd_index);
	if (scan != NULL)
		table_endscan(scan);

	/* btree writes its first page after this scan. One that has it is being checked, by amcheck. */
	if (RelationGetNumberOfBlocks(index) > 0)
		return 0;
	wide_table_forget(index);
	if (index->rd_index->indisprimary)
		return check_primary_key(relation, index);
	if (!info->ii_Concurrent && ring_is_stored(wide_table_get(relation)->ring))
		return fill_secondary(relation, index, info, NULL);

	/*
	 * A concurrent build does its work in the second pass. ON COMMIT DELETE ROWS comes with an
	 * empty file, and no snapshot to prepare expressions under. Unusable columns fail now all the
	 * same.
	 */
	secondary_ring(relation, index);
	return wide_table_rows(wide_table_get(relation));
}

/* By now every writer adds its own entries, and an entry may be added twice. */
void
index_build_concurrently(Relation relation, Relation index, IndexInfo *info, Snapshot snapshot,
						 ValidateIndexState *state)
{
	fill_secondary(relation, index, info, snapshot);
}
