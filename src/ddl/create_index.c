/*
 * create_index.c
 *	  Checks new indexes of widecol tables, and carries their scope past btree's checks.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "commands/defrem.h"
#include "utils/fmgroids.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "base/access_method.h"
#include "ddl/create_index.h"
#include "ddl/create_table.h"
#include "ddl/revision.h"
#include "index/secondary.h"
#include "table/options.h"

DefElem *new_index_scope;

static DefElem *
find_scope(List *options)
{
	ListCell *cell;

	foreach(cell, options)
	{
		DefElem *option = lfirst(cell);

		if (option->defnamespace == NULL && strcmp(option->defname, OPTION_SCOPE) == 0)
			return option;
	}
	return NULL;
}

/* With no lock: if the name comes to mean a heap table, its index ignores the option. */
static bool
names_wide_table(const RangeVar *name)
{
	HeapTuple tuple =
		SearchSysCache1(RELOID, ObjectIdGetDatum(RangeVarGetRelid(name, NoLock, true)));
	Oid method;

	if (!HeapTupleIsValid(tuple))
		return false;
	method = ((Form_pg_class) GETSTRUCT(tuple))->relam;
	ReleaseSysCache(tuple);
	return OidIsValid(method) && access_method_is_ours(get_am_name(method));
}

bool
create_index_has_scope(Node *statement)
{
	const IndexStmt *create = (const IndexStmt *) statement;

	return IsA(statement, IndexStmt) && !create->primary && find_scope(create->options) != NULL &&
		   names_wide_table(create->relation);
}

DefElem *
create_index_take_scope(IndexStmt *statement)
{
	DefElem *scope = find_scope(statement->options);

	secondary_scope_is_global(defGetString(scope));
	statement->options = list_delete_ptr(statement->options, scope);
	return scope;
}

static void
write_scope(Relation relation, Relation index)
{
	TableOptions options;

	CommandCounterIncrement();
	options = options_read(index);
	options_set(&options, list_make1(new_index_scope));
	options_write(index, &options);
	if (!secondary_scope_is_global(defGetString(new_index_scope)) &&
		secondary_is_global(secondary_ring(relation, index)))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("a unique index cannot be local unless it holds the whole partition key"),
				 errhint("Leave out the option \"%s\".", OPTION_SCOPE)));
	new_index_scope = NULL;
}

static void
adopt(Form_pg_index form, bool is_new)
{
	Relation relation = table_open(form->indrelid, NoLock);

	if (is_wide_table(relation) && (is_new || form->indisprimary))
	{
		Relation index = RelationIdGetRelation(form->indexrelid);

		index_check_kind(relation, index->rd_rel->relam, form);
		if (form->indisprimary)
			revision_note(relation);
		else if (new_index_scope != NULL)
			write_scope(relation, index);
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
