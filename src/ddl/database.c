/*
 * database.c
 *	  Statements that need a database to have no connections, the workers' included.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_database.h"
#include "commands/dbcommands.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/syscache.h"

#include "ddl/database.h"

static const char *
option_value(List *options, const char *name, const char *otherwise)
{
	ListCell *cell;

	foreach(cell, options)
	{
		DefElem *option = lfirst(cell);

		if (strcmp(option->defname, name) == 0 && option->arg != NULL)
			return defGetString(option);
	}
	return otherwise;
}

static const char *
name_to_vacate(Node *statement)
{
	switch (nodeTag(statement))
	{
		case T_DropdbStmt:
			return ((DropdbStmt *) statement)->dbname;
		case T_CreatedbStmt:
			return option_value(((CreatedbStmt *) statement)->options, "template", "template1");
		case T_AlterDatabaseStmt:
			return option_value(((AlterDatabaseStmt *) statement)->options, "tablespace", NULL)
					   ? ((AlterDatabaseStmt *) statement)->dbname
					   : NULL;
		case T_RenameStmt:
			return ((RenameStmt *) statement)->renameType == OBJECT_DATABASE
					   ? ((RenameStmt *) statement)->subname
					   : NULL;
		default:
			return NULL;
	}
}

/* PostgreSQL checks rights only later, and a statement bound to fail must not disturb workers. */
static bool
may_vacate(Oid database)
{
	HeapTuple tuple = SearchSysCache1(DATABASEOID, ObjectIdGetDatum(database));
	Form_pg_database form;
	bool allowed;

	if (!HeapTupleIsValid(tuple))
		return false;
	form = (Form_pg_database) GETSTRUCT(tuple);
	allowed = form->datistemplate || has_privs_of_role(GetUserId(), form->datdba);
	ReleaseSysCache(tuple);
	return allowed;
}

Oid
database_to_vacate(Node *statement)
{
	const char *name = name_to_vacate(statement);
	Oid database = name ? get_database_oid(name, true) : InvalidOid;

	return OidIsValid(database) && may_vacate(database) ? database : InvalidOid;
}
