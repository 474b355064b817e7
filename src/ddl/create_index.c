/*
 * create_index.c
 *	  Checks new indexes of widecol tables.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "utils/fmgroids.h"
#include "utils/snapmgr.h"

#include "base/access_method.h"
#include "ddl/create_index.h"
#include "ddl/index_scope.h"
#include "ddl/revision.h"
#include "index/secondary.h"
#include "matview/definition.h"

/* Such a view is written below the executor, which is what keeps indexes current. */
static void
refuse_if_maintained(Relation relation)
{
	if (view_is_maintained(relation))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("indexes are not supported on maintained materialized view \"%s\"",
							   RelationGetRelationName(relation)),
						errhint("Index its base table, or create another view with that key.")));
}

static void
adopt(Form_pg_index form, bool is_new)
{
	Relation relation = table_open(form->indrelid, NoLock);

	refuse_if_maintained(relation);
	if (is_wide_table(relation) && (is_new || form->indisprimary))
	{
		Relation index = RelationIdGetRelation(form->indexrelid);

		index_check_kind(relation, index->rd_rel->relam, form);
		if (form->indisprimary)
			revision_note(relation);
		else
			index_scope_restore(relation, index);
		if (!is_new)
			index_scope_drop(form->indexrelid);
		RelationClose(index);
	}
	table_close(relation, NoLock);
}

/* The row is not visible yet. A refusal here leaves nothing behind, even with CONCURRENTLY. */
void
create_index_adopt(Oid index_id, bool is_new)
{
	Relation catalog = table_open(IndexRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_index_indexrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(index_id));
	scan = systable_beginscan(catalog, IndexRelidIndexId, true, SnapshotSelf, 1, &key);
	tuple = heap_copytuple(systable_getnext(scan));
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	if (HeapTupleIsValid(tuple))
		adopt((Form_pg_index) GETSTRUCT(tuple), is_new);
}
