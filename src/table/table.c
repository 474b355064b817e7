/*
 * table.c
 *	  What a backend knows about a widecol table.
 *
 * rd_amcache would be freed by any invalidation, even in the middle of a scan, so this cache is
 * separate. What an invalidation displaces lives on until the transaction ends.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/catalog.h"
#include "catalog/pg_publication.h"
#include "catalog/pg_trigger.h"
#include "utils/fmgroids.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "base/settings.h"
#include "table/key_types.h"
#include "table/options.h"
#include "table/table.h"

/* Enough for a query to be pruned, and few enough that small tables stay small. */
#define DEFAULT_RANGES 4

typedef struct CacheEntry
{
	Oid relation_id;
	bool valid;
	WideTable *table; /* or NULL */
} CacheEntry;

static HTAB *cache;
static CacheEntry *last_used; /* a statement asks for one table many times */
static bool any_invalid;

static void
invalidate(Datum argument, Oid relation_id)
{
	HASH_SEQ_STATUS status;
	CacheEntry *entry;

	if (OidIsValid(relation_id))
	{
		entry = hash_search(cache, &relation_id, HASH_FIND, NULL);
		if (entry == NULL)
			return;
		entry->valid = false;
	}
	else
	{
		hash_seq_init(&status, cache);
		while ((entry = hash_seq_search(&status)) != NULL)
			entry->valid = false;
	}
	any_invalid = true;
}

static void
sweep(XactEvent event, void *argument)
{
	HASH_SEQ_STATUS status;
	CacheEntry *entry;

	if (!any_invalid || (event != XACT_EVENT_COMMIT && event != XACT_EVENT_ABORT))
		return;
	any_invalid = false;
	last_used = NULL;
	hash_seq_init(&status, cache);
	while ((entry = hash_seq_search(&status)) != NULL)
	{
		if (entry->valid)
			continue;
		if (entry->table != NULL)
			MemoryContextDelete(entry->table->context);
		hash_search(cache, &entry->relation_id, HASH_REMOVE, NULL);
	}
}

void
wide_table_init(void)
{
	HASHCTL control = {.keysize = sizeof(Oid), .entrysize = sizeof(CacheEntry)};

	cache = hash_create("widecol tables", 16, &control, HASH_ELEM | HASH_BLOBS);
	CacheRegisterRelcacheCallback(invalidate, 0);
	RegisterXactCallback(sweep, NULL);
}

void
wide_table_forget(Relation relation)
{
	invalidate(0, RelationGetRelid(relation));
}

static Ring *
plan_ring(Relation relation)
{
	TableOptions options = options_read(relation);
	KeyLayout layout = options_layout(&options, relation);
	int nranges = options.token_ranges;

	/* A multiple of the workers, so that each owns as many. */
	if (nranges == 0)
		nranges = (DEFAULT_RANGES + setting_workers - 1) / setting_workers * setting_workers;
	return ring_plan(&layout, nranges);
}

static bool
key_fits_columns(const KeyLayout *layout, TupleDesc descriptor)
{
	for (int i = 0; i < layout->ncolumns; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, layout->columns[i].attnum - 1);

		if (attribute->attisdropped ||
			key_kind_of_type(attribute->atttypid) != layout->columns[i].kind)
			return false;
	}
	return true;
}

static void
describe_table(WideTable *table, Relation relation)
{
	TupleDesc descriptor = RelationGetDescr(relation);
	bool *in_key = palloc0(descriptor->natts);
	const KeyLayout *layout;

	if (table->ring == NULL)
		table->ring = plan_ring(relation);
	layout = &table->ring->layout;
	table->key_fits_columns = key_fits_columns(layout, descriptor);

	for (int i = 0; i < layout->ncolumns; i++)
		in_key[layout->columns[i].attnum - 1] = true;
	table->key_columns = column_set_create(descriptor, in_key);
	table->all_columns = column_set_create(descriptor, NULL);
}

/* NULL for an index that has no ring. */
static WideTable *
build_table(Relation relation)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "widecol table", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	WideTable *table = palloc0(sizeof(WideTable));

	table->context = context;
	table->ring = ring_read(relation);
	if (relation->rd_index == NULL)
		describe_table(table, relation);
	else if (table->ring != NULL)
	{
		table->entry_descriptor = tree_descriptor(relation);
		table->types = column_types_create(table->entry_descriptor);
	}
	MemoryContextSwitchTo(caller);

	if (table->ring == NULL)
	{
		MemoryContextDelete(context);
		return NULL;
	}
	MemoryContextSetParent(context, CacheMemoryContext);
	return table;
}

/* Storing a ring sends no invalidation, so a table that was empty is looked at each time. */
static bool
is_current(const CacheEntry *entry, Relation relation)
{
	if (!entry->valid || entry->table == NULL)
		return false;
	return ring_is_stored(entry->table->ring) || RelationGetNumberOfBlocks(relation) == 0;
}

WideTable *
wide_table_get(Relation relation)
{
	CacheEntry *entry = last_used;
	bool found = true;

	if (entry == NULL || entry->relation_id != RelationGetRelid(relation))
		entry = last_used = hash_search(cache, &RelationGetRelid(relation), HASH_ENTER, &found);
	if (!found)
		entry->table = NULL;
	if (!found || !is_current(entry, relation))
	{
		if (entry->table != NULL)
			MemoryContextSetParent(entry->table->context, TopTransactionContext);
		entry->table = NULL;
		entry->valid = true;
		entry->table = build_table(relation);
	}
	if (entry->table != NULL)
		entry->table->relation = relation;
	return entry->table;
}

bool
wide_table_is_keyed_by(const WideTable *table, Relation index)
{
	const KeyLayout *layout = &table->ring->layout;
	int matches = 0;

	for (int i = 0; i < layout->ncolumns; i++)
		for (int j = 0; j < IndexRelationGetNumberOfKeyAttributes(index); j++)
			matches += layout->columns[i].attnum == index->rd_index->indkey.values[j];
	return matches == layout->ncolumns && matches == IndexRelationGetNumberOfKeyAttributes(index);
}

static Oid
find_unique_index(WideTable *table)
{
	Oid index_id = RelationGetPrimaryKeyIndex(table->relation, false);
	Relation index;

	if (!OidIsValid(index_id))
		return InvalidOid;

	index = index_open(index_id, AccessShareLock);
	if (!wide_table_is_keyed_by(table, index))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("cannot write to table \"%s\" while its key is being changed",
							   RelationGetRelationName(table->relation)),
						errhint("Write to it after the statement that changes the key.")));
	index_close(index, AccessShareLock);
	return index_id;
}

/* Subscribers would miss the changes in silence. */
static void
refuse_if_published(Relation relation)
{
	PublicationDesc publications;
	PublicationActions *actions = &publications.pubactions;

	if (!RelationIsLogicallyLogged(relation) || OidIsValid(relation->rd_rel->relrewrite))
		return;
	RelationBuildPublicationDesc(relation, &publications);
	if (actions->pubinsert || actions->pubupdate || actions->pubdelete)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("writing to published widecol table \"%s\" is not supported",
							   RelationGetRelationName(relation)),
						errdetail("Changes to widecol tables cannot be decoded logically."),
						errhint("Remove the table from its publications.")));
}

static ColumnSet *
columns_of_indexes(Relation relation, IndexAttrBitmapKind kind)
{
	TupleDesc descriptor = RelationGetDescr(relation);
	bool *flags = palloc0(descriptor->natts);

	column_flags_add(descriptor, RelationGetIndexAttrBitmap(relation, kind), flags);
	return column_set_create(descriptor, flags);
}

static List *
find_dying_indexes(Relation relation)
{
	Relation catalog = table_open(IndexRelationId, AccessShareLock);
	List *indexes = NIL;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_index_indrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(RelationGetRelid(relation)));
	scan = systable_beginscan(catalog, IndexIndrelidIndexId, true, NULL, 1, &key);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
		if (!((Form_pg_index) GETSTRUCT(tuple))->indislive)
			indexes = lappend_oid(indexes, ((Form_pg_index) GETSTRUCT(tuple))->indexrelid);
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return indexes;
}

/* The internal triggers with a condition are those of views, and never queue an event. */
static bool
has_queueing_trigger(const TriggerDesc *triggers)
{
	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		if (TRIGGER_FOR_ROW(trigger->tgtype) && TRIGGER_FOR_AFTER(trigger->tgtype) &&
			!(trigger->tgisinternal && trigger->tgqual != NULL))
			return true;
	}
	return false;
}

static void
prepare_for_writing(WideTable *table)
{
	MemoryContext caller;

	refuse_if_published(table->relation);
	table->unique_index = find_unique_index(table);

	/* Going on from where others left off spreads even the rows that come one to a session. */
	table->rows_dealt = table->ring->layout.ncolumns == 0 ? (uint64) wide_table_rows(table) : 0;

	caller = MemoryContextSwitchTo(table->context);
	if (list_length(RelationGetIndexList(table->relation)) > (int) OidIsValid(table->unique_index))
	{
		table->indexed_columns =
			columns_of_indexes(table->relation, INDEX_ATTR_BITMAP_HOT_BLOCKING);
		table->unique_columns = columns_of_indexes(table->relation, INDEX_ATTR_BITMAP_KEY);
	}
	table->needs_handles =
		table->indexed_columns != NULL || has_queueing_trigger(table->relation->trigdesc);
	table->dying_indexes = find_dying_indexes(table->relation);
	table->types = column_types_create(RelationGetDescr(table->relation));
	MemoryContextSwitchTo(caller);
}

WideTable *
wide_table_get_for_write(Relation relation)
{
	WideTable *table = wide_table_get(relation);

	if (!ring_is_stored(table->ring))
	{
		ring_store(relation, table->ring);
		table = wide_table_get(relation);
	}
	if (table->types == NULL)
		prepare_for_writing(table);
	return table;
}

double
wide_table_rows(WideTable *table)
{
	int64 rows = 0;

	for (int range = 0; range < (int) table->ring->nranges; range++)
	{
		Manifest manifest;

		ring_read_manifest(table->relation, table->ring, range, &manifest);
		rows += manifest_net_rows(&manifest);
	}
	return (double) Max(rows, 0);
}

bool
wide_table_count_lookup(Relation relation)
{
	Oid index_id = RelationGetPrimaryKeyIndex(relation, false);
	Relation index = OidIsValid(index_id) ? RelationIdGetRelation(index_id) : NULL;

	if (index == NULL)
		return false;
	pgstat_count_index_scan(index);
	RelationClose(index);
	return true;
}

Tree
wide_table_tree_of(const WideTable *table, const Position *position)
{
	return ring_tree(table->relation, table->ring,
					 ring_find_key(table->ring, position->data, position->length));
}
