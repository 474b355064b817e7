/*
 * create_table.c
 *	  Carries widecol's options past PostgreSQL's checks in CREATE TABLE and its relatives.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_am.h"
#include "commands/defrem.h"
#include "utils/syscache.h"

#include "base/access_method.h"
#include "ddl/create_table.h"
#include "ddl/revision.h"
#include "table/options.h"

NewTable *new_table;

bool
access_method_is_ours(const char *name)
{
	HeapTuple tuple =
		SearchSysCache1(AMNAME, CStringGetDatum(name ? name : default_table_access_method));
	Form_pg_am method;
	bool ours;

	if (!HeapTupleIsValid(tuple))
		return false;
	method = (Form_pg_am) GETSTRUCT(tuple);
	ours = method->amtype == AMTYPE_TABLE &&
		   GetTableAmRoutine(method->amhandler) == &wide_table_routine;
	ReleaseSysCache(tuple);
	return ours;
}

char *
access_method_of(const RangeVar *name)
{
	HeapTuple tuple =
		SearchSysCache1(RELOID, ObjectIdGetDatum(RangeVarGetRelid(name, NoLock, true)));
	Oid method;

	if (!HeapTupleIsValid(tuple))
		return NULL;
	method = ((Form_pg_class) GETSTRUCT(tuple))->relam;
	ReleaseSysCache(tuple);
	return OidIsValid(method) ? get_am_name(method) : NULL;
}

/* A partition takes its parent's access method, if that has one, before the default. */
static const char *
chosen_access_method(const CreateStmt *statement)
{
	if (statement->accessMethod == NULL && statement->partbound != NULL)
		return access_method_of(linitial(statement->inhRelations));
	return statement->accessMethod;
}

/* EXPLAIN ANALYZE runs a CREATE TABLE AS without a utility call of its own. */
static Node *
without_explain(Node *statement)
{
	Query *query;

	if (!IsA(statement, ExplainStmt))
		return statement;
	query = castNode(Query, ((ExplainStmt *) statement)->query);
	return query->utilityStmt ? query->utilityStmt : statement;
}

bool
create_table_is_ours(Node *statement)
{
	statement = without_explain(statement);
	if (IsA(statement, CreateTableAsStmt))
		return access_method_is_ours(((CreateTableAsStmt *) statement)->into->accessMethod);
	return IsA(statement, CreateStmt) && ((CreateStmt *) statement)->partspec == NULL &&
		   access_method_is_ours(chosen_access_method((CreateStmt *) statement));
}

NewTable *
create_table_prepare(Node *statement)
{
	Node *create = without_explain(statement);
	IntoClause *into = IsA(create, CreateStmt) ? NULL : ((CreateTableAsStmt *) create)->into;
	List **options = into ? &into->options : &((CreateStmt *) create)->options;
	NewTable *table = palloc0(sizeof(NewTable));
	ListCell *cell;

	table->name = into ? into->rel->relname : ((CreateStmt *) create)->relation->relname;
	options_check_names(*options);
	foreach(cell, *options)
	{
		if (!option_is_ours(lfirst(cell)))
			continue;
		table->options = lappend(table->options, lfirst(cell));
		*options = foreach_delete_current(*options, cell);
	}
	return table;
}

void
create_table_adopt(Relation relation)
{
	TableOptions options;
	Revision *revision;

	CommandCounterIncrement();
	options = options_read(relation);
	if (new_table != NULL && strcmp(new_table->name, RelationGetRelationName(relation)) == 0)
	{
		options_set(&options, new_table->options);
		options_check_columns(&options, relation);
		options_write(relation, &options);
		new_table = NULL;
	}

	revision = revision_note(relation);
	if (revision != NULL)
		revision->created = true;
}
