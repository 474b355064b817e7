/*
 * unique.c
 *	  Finds and reports rows that share a primary key.
 */
#include "postgres.h"

#include "access/genam.h"

#include "base/compat.h"
#include "table/row_scan.h"
#include "table/table.h"
#include "table/unique.h"

void
report_duplicate_key(Relation relation, Relation index, Datum *values, bool *nulls)
{
	char *key = BuildIndexValueDescription(index, values, nulls);

	ereport(ERROR, (errcode(ERRCODE_UNIQUE_VIOLATION),
					errmsg("duplicate key value violates unique constraint \"%s\"",
						   RelationGetRelationName(index)),
					key ? errdetail("Key %s already exists.", key) : 0,
					errtableconstraint(relation, RelationGetRelationName(index))));
}

/* Picks the index's columns out of a whole row. */
static void
take_index_values(Relation index, const Datum *row, const bool *row_nulls, Datum *values,
				  bool *nulls)
{
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		values[i] = row[index->rd_index->indkey.values[i] - 1];
		nulls[i] = row_nulls[index->rd_index->indkey.values[i] - 1];
	}
}

void
report_duplicate_row(Relation relation, const Datum *row, const bool *row_nulls)
{
	Relation index = index_open(RelationGetPrimaryKeyIndex(relation, false), AccessShareLock);
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];

	take_index_values(index, row, row_nulls, values, nulls);
	report_duplicate_key(relation, index, values, nulls);
}

static bool *
index_columns(Relation relation, Relation index)
{
	bool *wanted = palloc0(RelationGetDescr(relation)->natts);

	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
		wanted[index->rd_index->indkey.values[i] - 1] = true;
	return wanted;
}

DuplicateSearch
find_duplicate_key(Relation relation, Relation index, Snapshot snapshot)
{
	RowScan *scan =
		row_scan_begin(relation, snapshot, index_columns(relation, index), HANDLES_NONE);
	TupleTableSlot *slot = table_slot_create(relation, NULL);
	DuplicateSearch search = {0};
	const Position *previous = NULL;
	StringInfoData saved;

	initStringInfo(&saved);
	row_scan_seek(scan, &WHOLE_RING, false);
	while (!search.found && row_scan_next(scan, slot))
	{
		search.rows++;
		search.found = previous != NULL && positions_share_key(previous, row_scan_position(scan));
		previous = position_save(&saved, row_scan_position(scan));
	}

	if (search.found)
	{
		Datum values[INDEX_MAX_KEYS];
		bool nulls[INDEX_MAX_KEYS];

		take_index_values(index, slot->tts_values, slot->tts_isnull, values, nulls);
		search.key = BuildIndexValueDescription(index, values, nulls);
	}
	ExecDropSingleTupleTableSlot(slot);
	row_scan_end(scan);
	return search;
}

void
report_duplicate_at_build(Relation relation, Relation index, const DuplicateSearch *search)
{
	if (search->found)
		ereport(ERROR,
				(errcode(ERRCODE_UNIQUE_VIOLATION),
				 errmsg("could not create unique index \"%s\"", RelationGetRelationName(index)),
				 search->key ? errdetail("Key %s is duplicated.", search->key)
							 : errdetail("Duplicate keys exist."),
				 errtableconstraint(relation, RelationGetRelationName(index))));
}
