/*
 * hollow_index.c
 *	  The indexes of a widecol table: ordinary btrees in the catalog, which btree never fills.
 *
 * ON CONFLICT, foreign keys and much else insist on a btree. So each is built from no rows, and the
 * methods in its relcache entry are replaced by those here. The table is its own primary key, and
 * the other indexes keep LSM trees in their files. The executor always calls one of the table's
 * methods for inserting or updating, or index_fetch_begin, after it opens an index and before it
 * calls aminsert or amrescan, and an open index keeps its methods across invalidations. PostgreSQL
 * does not promise that order: base/compat.h admits the versions in which it has been checked.
 *
 * The replacement can outlive SET ACCESS METHOD, so each method passes other tables on to btree.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/relscan.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/lock.h"
#include "utils/snapmgr.h"

#include "am/hollow_index.h"
#include "base/compat.h"
#include "index/holder.h"
#include "index/insert.h"
#include "table/handle.h"
#include "table/probe.h"
#include "table/unique.h"

/* The planner never uses the index, so a scan is the executor's lookup of one whole key. */
typedef struct HollowFetch
{
	IndexFetchTableData base;
	bool looked;
} HollowFetch;

/*
 * The recheck of a deferrable constraint fetches the row first, and opens the index afterwards. So
 * the table's indexes are held open in between, when no user's code runs. An error releases them.
 */
static List *held_for_recheck;

static void
release_held_indexes(void)
{
	ListCell *cell;

	foreach(cell, held_for_recheck)
		RelationClose(lfirst(cell));
	held_for_recheck = NIL;
}

/* While REINDEX CONCURRENTLY replaces the primary key's index, either of the two may be "it". */
static bool
stands_for_primary_key(Relation relation, Relation index)
{
	return index->rd_index->indisunique && index->rd_index->indimmediate &&
		   RelationGetIndexPredicate(index) == NIL &&
		   OidIsValid(RelationGetPrimaryKeyIndex(relation, false)) &&
		   wide_table_is_keyed_by(wide_table_get(relation), index);
}

static bool
hollow_insert(Relation index, Datum *values, bool *nulls, ItemPointer handle, Relation relation,
			  IndexUniqueCheck check, bool unchanged, struct IndexInfo *info)
{
	if (!is_wide_table(relation))
		return btinsert(index, values, nulls, handle, relation, check, unchanged, info);

	if (check == UNIQUE_CHECK_EXISTING)
		release_held_indexes();

	/* The table checked the primary key. It is reported here, where COPY names the right line. */
	if (handle_is_duplicate(handle) && stands_for_primary_key(relation, index))
	{
		if (check != UNIQUE_CHECK_PARTIAL)
			report_duplicate_key(relation, index, values, nulls);
		return false;
	}

	/* A row that was written has a handle, unless this index is being dropped. */
	if (index->rd_index->indisprimary || !handle_is_assigned(handle))
		return true;
	return secondary_insert(index, values, nulls, handle, relation, check, info);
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

/* The scan's keys as a value for each of the index's columns. */
static void
read_scan_keys(IndexScanDesc scan, bool by_primary_key, Datum *values, bool *nulls)
{
	Relation index = scan->indexRelation;
	bool usable = index->rd_index->indisunique &&
				  scan->numberOfKeys == IndexRelationGetNumberOfKeyAttributes(index) &&
				  (by_primary_key || (!index->rd_index->indisprimary &&
									  scan->xs_snapshot->snapshot_type == SNAPSHOT_DIRTY));

	for (int i = 0; i < scan->numberOfKeys && usable; i++)
	{
		const ScanKeyData *key = &scan->keyData[i];

		usable = key->sk_attno == i + 1 && key->sk_strategy == BTEqualStrategyNumber &&
				 !OidIsValid(key->sk_subtype) && (key->sk_flags & ~SK_ISNULL & ~SK_SEARCHNULL) == 0;
		values[i] = key->sk_argument;
		nulls[i] = (key->sk_flags & SK_ISNULL) != 0;
	}
	if (!usable)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("scanning index \"%s\" of a widecol table is not supported",
							   RelationGetRelationName(index)),
						errhint("Query the table instead.")));
}

static const Position *
find_by_primary_key(IndexScanDesc scan, const Datum *values, const bool *nulls)
{
	WideTable *table = wide_table_get(scan->heapRelation);
	const Position *key =
		position_of_index_values(&table->ring->layout, scan->indexRelation, values, nulls);

	return probe_find_visible(table, key, position_key_length(key), scan->xs_snapshot);
}

static const Position *
find_by_unique_key(IndexScanDesc scan, const Datum *values, const bool *nulls)
{
	IndexState *state = index_state_open(scan->heapRelation, scan->indexRelation);
	Holder holder = holder_find_by_values(state, values, nulls);
	Snapshot dirty = scan->xs_snapshot;

	dirty->xmin = holder.wait_for;
	dirty->xmax = dirty->speculativeToken = 0;
	index_state_close(state);
	return holder.version;
}

/* Unlike btree's, this judges by the scan's snapshot, and hollow_fetch_tuple takes its word. */
static bool
hollow_get_tuple(IndexScanDesc scan, ScanDirection direction)
{
	HollowFetch *fetch = (HollowFetch *) scan->xs_heapfetch;
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];
	const Position *position;
	bool by_primary_key;
	MemoryContext scratch;
	MemoryContext caller;

	if (!scans_wide_table(scan))
		return btgettuple(scan, direction);
	if (fetch->looked)
		return false;

	scratch =
		AllocSetContextCreate(CurrentMemoryContext, "widecol key lookup", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(scratch);
	by_primary_key = stands_for_primary_key(scan->heapRelation, scan->indexRelation);
	read_scan_keys(scan, by_primary_key, values, nulls);
	position = by_primary_key ? find_by_primary_key(scan, values, nulls)
							  : find_by_unique_key(scan, values, nulls);
	if (position != NULL)
		handle_assign(scan->heapRelation, position, handle_use_for_write(HANDLES_PRIVATE),
					  &scan->xs_heaptid);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);

	pgstat_count_index_scan(scan->indexRelation);
	fetch->looked = true;
	scan->xs_recheck = false;
	return position != NULL;
}

/* Returns the index open, or NULL if it is gone. */
static Relation
take_over_and_hold(Oid index_id)
{
	Relation index = RelationIdGetRelation(index_id);

	if (index == NULL)
		return NULL;

	/* Each relcache entry has its own copy of the methods. */
	index->rd_indam->aminsert = hollow_insert;
	index->rd_indam->amrescan = hollow_rescan;
	index->rd_indam->amgettuple = hollow_get_tuple;
	return index;
}

static void
take_over(Oid index_id)
{
	Relation index = take_over_and_hold(index_id);

	if (index != NULL)
		RelationClose(index);
}

static void
take_over_live_indexes(Relation relation)
{
	List *indexes = RelationGetIndexList(relation);
	ListCell *cell;

	foreach(cell, indexes)
		take_over(lfirst_oid(cell));
	list_free(indexes);
}

void
hollow_index_take_over(Relation relation)
{
	ListCell *cell;

	take_over_live_indexes(relation);

	/* The statement may have opened an index that a concurrent drop has since delisted. */
	foreach(cell, wide_table_get_for_write(relation)->dying_indexes)
	{
		LOCKTAG tag;

		SET_LOCKTAG_RELATION(tag, MyDatabaseId, lfirst_oid(cell));
		if (LockHeldByMe(&tag, RowExclusiveLock, false))
			take_over(lfirst_oid(cell));
	}
}

IndexFetchTableData *
hollow_fetch_begin(Relation relation)
{
	HollowFetch *fetch = palloc0(sizeof(HollowFetch));

	take_over_live_indexes(relation);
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

/* An update that changes no indexed column queues no recheck, so take the row as it is now. */
static bool
fetch_for_recheck(Relation relation, ItemPointer handle, Snapshot snapshot, TupleTableSlot *slot)
{
	WideTable *table = wide_table_get(relation);
	const Position *row = handle_resolve(relation, handle);
	const Position *latest = probe_find_visible(table, row, position_chain_length(row), snapshot);
	ListCell *cell;

	if (latest == NULL || !probe_fetch(table, position_copy(latest), slot))
		return false;

	held_for_recheck = NIL;
	foreach(cell, RelationGetIndexList(relation))
	{
		Relation index = take_over_and_hold(lfirst_oid(cell));

		if (index != NULL)
			held_for_recheck = lappend(held_for_recheck, index);
	}
	return true;
}

bool
hollow_fetch_tuple(IndexFetchTableData *fetch, ItemPointer handle, Snapshot snapshot,
				   TupleTableSlot *slot, bool *call_again, bool *all_dead)
{
	*call_again = false;
	if (all_dead != NULL)
		*all_dead = false;
	if (!((HollowFetch *) fetch)->looked)
		return fetch_for_recheck(fetch->rel, handle, snapshot, slot);
	return table_tuple_fetch_row_version(fetch->rel, handle, SnapshotAny, slot);
}
