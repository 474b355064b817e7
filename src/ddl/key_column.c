/*
 * key_column.c
 *	  Keeps the key options in step with the columns that they name.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "parser/parse_relation.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "ddl/key_column.h"
#include "table/options.h"

/* NULL if the column is not part of the key. */
static KeyName *
find_key_name(const TableOptions *options, Relation relation, AttrNumber attnum)
{
	return key_option_find(list_concat_copy(options->partition_key, options->clustering_key),
						   NameStr(*attnumAttName(relation, attnum)));
}

/* The caches do not show the current command's changes yet. */
static char *
newest_column_name(Relation relation, AttrNumber attnum)
{
	Relation catalog = table_open(AttributeRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;
	char *name;

	ScanKeyInit(&keys[0], Anum_pg_attribute_attrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(RelationGetRelid(relation)));
	ScanKeyInit(&keys[1], Anum_pg_attribute_attnum, BTEqualStrategyNumber, F_INT2EQ,
				Int16GetDatum(attnum));
	scan = systable_beginscan(catalog, AttributeRelidNumIndexId, true, SnapshotSelf, 2, keys);
	tuple = systable_getnext(scan);
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "could not find attribute %d of relation %u", attnum,
			 RelationGetRelid(relation));
	name = pstrdup(NameStr(((Form_pg_attribute) GETSTRUCT(tuple))->attname));
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return name;
}

void
key_column_follow_rename(Relation relation, AttrNumber attnum)
{
	TableOptions options = options_read(relation);
	KeyName *key = find_key_name(&options, relation, attnum);

	if (key == NULL)
		return;
	key->name = newest_column_name(relation, attnum);
	options_write(relation, &options);
}

void
key_column_drop(Relation relation, AttrNumber attnum)
{
	TableOptions options = options_read(relation);
	KeyName *key = find_key_name(&options, relation, attnum);

	if (key == NULL)
		return;
	options.partition_key = list_delete_ptr(options.partition_key, key);
	options.clustering_key =
		options.partition_key != NIL ? list_delete_ptr(options.clustering_key, key) : NIL;
	options_write(relation, &options);
}
