/*
 * hollow_index.c
 *	  The primary key's index: an ordinary btree in the catalog, which stores nothing.
 *
 * The table is its own index, but ON CONFLICT, foreign keys and much else insist on a btree. So
 * the btree is built from no rows, and the methods in its relcache entry are replaced by those
 * here. The executor always calls the table's tuple_insert, tuple_insert_speculative, multi_insert
 * or index_fetch_begin after it opens the index and before it calls aminsert or amrescan, and an
 * open index keeps its methods across invalidations. PostgreSQL does not promise that order:
 * base/compat.h lists the versions in which it has been checked.
 *
 * The replacement can outlive SET ACCESS METHOD, so each method passes other tables on to btree.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/relscan.h"
#include "pgstat.h"
#include "utils/snapmgr.h"

#include "am/hollow_index.h"
#include "table/handle.h"
#include "table/key_types.h"
#include "table/probe.h"
#include "table/scratch.h"
#include "table/unique.h"

/* The planner never uses the index, so a scan is the executor's lookup of one whole key. */
typedef struct HollowFetch
{
	IndexFetchTableData base;
	bool looked;
} HollowFetch;

/* The row's key was checked as the table took it; here it is only reported, in COPY's context. */
static bool
hollow_insert(Relation index, Datum *values, bool *nulls, ItemPointer handle, Relation relation,
			  IndexUniqueCheck check, bool unchanged, struct IndexInfo *info)
{
	if (!is_wide_table(relation))
		return btinsert(index, values, nulls, handle, relation, check, unchanged, info);
	if (handle_is_duplicate(handle) && check != UNIQUE_CHECK_PARTIAL)
		report_duplicate_key(relation, index, values, nulls);
	return !handle_is_duplicate(handle);
}

static bool
scans_wide_table(IndexScanDesc scan)
{
	return scan->heapRelation != NULL && is_wide_table(scan->heapRelation);
}

static void
hollow_rescan(IndexScanDesc scan, ScanKey keys, int nkeys, ScanKey order_by, int norder_by)
{
	if (!scans_wide_table(scan))
	{
		btrescan(scan, keys, nkeys, order_by, norder_by);
		return;
	}
	if (keys != NULL)
		memmove(scan->keyData, keys, nkeys * sizeof(ScanKeyData));
	((HollowFetch *) scan->xs_heapfetch)->looked = false;
}

static const ScanKeyData *
equality_key_for(IndexScanDesc scan, int attnum)
{
	Relation index = scan->indexRelation;

	for (const ScanKeyData *key = scan->keyData; key < scan->keyData + scan->numberOfKeys; key++)
		if (index->rd_index->indkey.values[key->sk_attno - 1] == attnum &&
			key->sk_strategy == BTEqualStrategyNumber && !OidIsValid(key->sk_subtype) &&
			(key->sk_flags & ~SK_ISNULL & ~SK_SEARCHNULL) == 0)
			return key;
	return NULL;
}

static void
refuse_scan(IndexScanDesc scan)
{
	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("scanning index \"%s\" of a widecol table is not supported",
						   RelationGetRelationName(scan->indexRelation)),
					errhint("Query the table instead.")));
}

static Position *
position_of_keys(IndexScanDesc scan, const KeyLayout *layout)
{
	Datum values[MAX_KEY_COLUMNS];
	bool nulls[MAX_KEY_COLUMNS];
	PositionBuilder builder;

	if (layout->ncolumns == 0 || scan->numberOfKeys != layout->ncolumns)
		refuse_scan(scan);
	for (int i = 0; i < layout->ncolumns; i++)
	{
		const ScanKeyData *key = equality_key_for(scan, layout->columns[i].attnum);

		if (key == NULL)
			refuse_scan(scan);
		nulls[i] = (key->sk_flags & SK_ISNULL) != 0;
		values[i] = key->sk_argument;
		if (!nulls[i] && key_kind_is_varlena(layout->columns[i].kind))
			values[i] = PointerGetDatum(PG_DETOAST_DATUM_PACKED(values[i]));
	}
	position_builder_init(&builder, layout);
	return position_build(&builder, values, nulls, 0);
}

/* Unlike btree's, this judges by the scan's snapshot, and hollow_fetch_tuple takes its word. */
static bool
hollow_get_tuple(IndexScanDesc scan, ScanDirection direction)
{
	HollowFetch *fetch = (HollowFetch *) scan->xs_heapfetch;
	const Position *position;
	MemoryContext caller;
	WideTable *table;

	if (!scans_wide_table(scan))
		return btgettuple(scan, direction);
	if (fetch->looked)
		return false;

	caller = scratch_enter();
	table = wide_table_get(scan->heapRelation);
	position = position_of_keys(scan, &table->ring->layout);
	position =
		probe_find_visible(table, position, position_key_length(position), scan->xs_snapshot);
	if (position != NULL)
		handle_assign(scan->heapRelation, position, handle_use_for_write(HANDLES_PRIVATE),
					  &scan->xs_heaptid);
	scratch_leave(caller);

	pgstat_count_index_scan(scan->indexRelation);
	fetch->looked = true;
	scan->xs_recheck = false;
	return position != NULL;
}

void
hollow_index_take_over(Relation relation)
{
	Oid index_id =
		relation->rd_indexvalid ? relation->rd_pkindex : RelationGetPrimaryKeyIndex(relation);
	Relation index;

	if (!OidIsValid(index_id))
		return;

	/* The table's lock keeps the index from being dropped. Each entry has its own methods. */
	index = RelationIdGetRelation(index_id);
	index->rd_indam->aminsert = hollow_insert;
	index->rd_indam->amrescan = hollow_rescan;
	index->rd_indam->amgettuple = hollow_get_tuple;
	RelationClose(index);
}

IndexFetchTableData *
hollow_fetch_begin(Relation relation)
{
	HollowFetch *fetch = palloc0(sizeof(HollowFetch));

	hollow_index_take_over(relation);
	fetch->base.rel = relation;
	return &fetch->base;
}

void
hollow_fetch_reset(IndexFetchTableData *fetch)
{
}

void
hollow_fetch_end(IndexFetchTableData *fetch)
{
	pfree(fetch);
}

bool
hollow_fetch_tuple(IndexFetchTableData *fetch, ItemPointer handle, Snapshot snapshot,
				   TupleTableSlot *slot, bool *call_again, bool *all_dead)
{
	*call_again = false;
	if (all_dead != NULL)
		*all_dead = false;
	return table_tuple_fetch_row_version(fetch->rel, handle, SnapshotAny, slot);
}

void
hollow_index_check(Relation relation, Form_pg_index index)
{
	if (!index->indisprimary)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("indexes other than the primary key are not supported on widecol "
						"table \"%s\"",
						RelationGetRelationName(relation)),
				 errhint("Put the columns that queries look up in the table's key, or keep a "
						 "second table keyed by them.")));
	if (!index->indimmediate)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("a deferrable primary key is not supported on widecol table \"%s\"",
							   RelationGetRelationName(relation)),
						errhint("Leave out DEFERRABLE.")));
}

/* Gives the btree no rows, but checks the keys. */
double
hollow_index_build(Relation relation, Relation index, struct IndexInfo *info, bool allow_sync,
				   bool any_visible, bool progress, BlockNumber start_block, BlockNumber nblocks,
				   IndexBuildCallback callback, void *callback_state, TableScanDesc scan)
{
	WideTable *table = wide_table_get(relation);
	DuplicateSearch search;

	hollow_index_check(relation, index->rd_index);
	if (scan != NULL)
		table_endscan(scan);

	/* The statement will go on to rewrite the table by this key, and build the index again. */
	if (!wide_table_is_keyed_by(table, index))
		return wide_table_rows(table);

	search = find_duplicate_key(relation, index, SnapshotSelf);
	if (search.found)
		ereport(ERROR,
				(errcode(ERRCODE_UNIQUE_VIOLATION),
				 errmsg("could not create unique index \"%s\"", RelationGetRelationName(index)),
				 search.key ? errdetail("Key %s is duplicated.", search.key)
							: errdetail("Duplicate keys exist."),
				 errtableconstraint(relation, RelationGetRelationName(index))));
	return search.rows;
}
