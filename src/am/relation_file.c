/*
 * relation_file.c
 *	  The callbacks that create, empty, move and measure a table's file.
 *
 * An empty file is an empty table, so the file is made just as a heap's is.
 */
#include "postgres.h"

#include "access/multixact.h"
#include "catalog/storage.h"

#include "am/relation_file.h"
#include "base/compat.h"
#include "table/pending.h"
#include "table/table.h"

/* A plan that is made while a new table is empty may be kept as it fills. */
#define ROWS_OF_NEW_TABLE 1000

/* Logical replication truncates outside any statement, and so may have entries pending. */
void
relation_file_create(Relation relation, const RelFileLocator *file, char persistence,
					 TransactionId *frozen_xid, MultiXactId *min_multi)
{
	pending_flush();
	GetHeapamTableAmRoutine()->relation_set_new_filelocator(relation, file, persistence, frozen_xid,
															min_multi);
	*min_multi = InvalidMultiXactId;
}

void
relation_file_truncate(Relation relation)
{
	pending_flush();
	wide_table_forget(relation);
	RelationTruncate(relation, 0);
}

void
relation_file_copy(Relation relation, const RelFileLocator *file)
{
	GetHeapamTableAmRoutine()->relation_copy_data(relation, file);
}

void
relation_file_estimate(Relation relation, int32 *widths, BlockNumber *pages, double *rows,
					   double *all_visible_fraction)
{
	*pages = RelationGetNumberOfBlocks(relation);
	*rows = wide_table_rows(wide_table_get(relation));
	if (relation->rd_rel->reltuples < 0 && !relation->rd_rel->relhassubclass)
		*rows = Max(*rows, ROWS_OF_NEW_TABLE);
	*all_visible_fraction = 0;
}
