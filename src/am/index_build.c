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
fill_secondary(Relation relation, Relation index)
{
	double rows = secondary_build(relation, index);

	if (index->rd_index->indisunique)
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
	if (index->rd_index->indisprimary)
		return check_primary_key(relation, index);
	if (!info->ii_Concurrent)
		return fill_secondary(relation, index);

	/* A concurrent build has one pass here, and it is the second. Unusable columns fail now. */
	secondary_ring(relation, index);
	return wide_table_rows(wide_table_get(relation));
}

/* By now every writer adds its own entries, and an entry may be added twice. */
void
index_build_concurrently(Relation relation, Relation index, IndexInfo *info, Snapshot snapshot,
						 ValidateIndexState *state)
{
	fill_secondary(relation, index);
}
