/*
 * index_scope.c
 *	  Carries an index's scope past btree's checks.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_inherits.h"
#include "commands/defrem.h"
#include "commands/tablecmds.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "base/access_method.h"
#include "base/compat.h"
#include "ddl/create_table.h"
#include "ddl/index_scope.h"
#include "index/secondary.h"
#include "table/options.h"

typedef struct PendingScope
{
	Oid table_id;           /* invalid for whatever table */
	const char *index_name; /* NULL for whatever index comes */
	DefElem *scope;
} PendingScope;

List *pending_scopes;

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

/* With no lock: if the name comes to mean a heap table, its index does without the option. */
static bool
names_wide_table(const RangeVar *name)
{
	const char *method = access_method_of(name);

	return method != NULL && access_method_is_ours(method);
}

static bool
may_have_children(const RangeVar *name)
{
	Oid relation_id = RangeVarGetRelid(name, NoLock, true);

	return name->inh && SearchSysCacheExists1(RELOID, ObjectIdGetDatum(relation_id)) &&
		   has_subclass(relation_id);
}

static List *
retyped_columns(const AlterTableStmt *statement)
{
	List *names = NIL;
	ListCell *cell;

	foreach(cell, statement->cmds)
	{
		const AlterTableCmd *command = lfirst(cell);

		/* SET EXPRESSION makes the column's indexes anew in the same way. */
		if (command->subtype == AT_AlterColumnType || command->subtype == AT_SetExpression)
			names = lappend(names, command->name);
	}
	return names;
}

/* pg_dump writes a constraint with its index's options. */
static List *
scoped_constraints(const AlterTableStmt *statement)
{
	List *constraints = NIL;
	ListCell *cell;

	foreach(cell, statement->cmds)
	{
		const AlterTableCmd *command = lfirst(cell);

		if (command->subtype == AT_AddConstraint && IsA(command->def, Constraint) &&
			find_scope(((Constraint *) command->def)->options) != NULL)
			constraints = lappend(constraints, command->def);
	}
	return constraints;
}

static bool
gives_scopes(const AlterTableStmt *statement)
{
	return scoped_constraints(statement) != NIL && names_wide_table(statement->relation);
}

/* The children of any table may be ours. */
static bool
may_retype_wide_table(const AlterTableStmt *statement)
{
	return retyped_columns(statement) != NIL &&
		   (names_wide_table(statement->relation) || may_have_children(statement->relation));
}

bool
index_scope_is_at_stake(Node *statement)
{
	const IndexStmt *create = (const IndexStmt *) statement;
	const AlterTableStmt *alter = (const AlterTableStmt *) statement;

	if (IsA(statement, AlterTableStmt))
		return !XactReadOnly && (may_retype_wide_table(alter) || gives_scopes(alter));
	return IsA(statement, IndexStmt) && !create->primary && find_scope(create->options) != NULL &&
		   names_wide_table(create->relation);
}

static void
take_scope(List **options, Oid table_id, const char *index_name)
{
	PendingScope *pending = palloc(sizeof(PendingScope));

	*pending = (PendingScope) {table_id, index_name, find_scope(*options)};
	secondary_scope_is_global(defGetString(pending->scope));
	*options = list_delete_ptr(*options, pending->scope);
	pending_scopes = lappend(pending_scopes, pending);
}

static bool
depends_on_any(Relation table, Relation index, List *column_names)
{
	bool *used = palloc0(RelationGetDescr(table)->natts);
	ListCell *cell;

	secondary_mark_columns(table, index, used);
	foreach(cell, column_names)
	{
		int attnum = get_attnum(RelationGetRelid(table), lfirst(cell));

		if (attnum > 0 && used[attnum - 1])
			return true;
	}
	return false;
}

static void
take_from_indexes_on(Relation table, List *column_names)
{
	ListCell *cell;

	foreach(cell, secondary_index_list(table))
	{
		Relation index = index_open(lfirst_oid(cell), AccessExclusiveLock);
		TableOptions options = options_read(index);

		if (find_scope(options.others) != NULL && depends_on_any(table, index, column_names))
		{
			take_scope(&options.others, RelationGetRelid(table),
					   pstrdup(RelationGetRelationName(index)));
			options_write(index, &options);
		}
		index_close(index, NoLock);
	}
}

static void
take_from_retyped_indexes(AlterTableStmt *statement)
{
	Oid table_id = AlterTableLookupRelation(statement, AccessExclusiveLock);
	List *table_ids = list_make1_oid(table_id);
	ListCell *cell;

	if (!OidIsValid(table_id))
		return;
	if (statement->relation->inh)
		table_ids = find_all_inheritors(table_id, AccessExclusiveLock, NULL);
	foreach(cell, table_ids)
	{
		Relation table = relation_open(lfirst_oid(cell), NoLock);

		if (is_wide_table(table))
			take_from_indexes_on(table, retyped_columns(statement));
		relation_close(table, NoLock);
	}
}

void
index_scope_take(Node *statement)
{
	AlterTableStmt *alter = (AlterTableStmt *) statement;
	ListCell *cell;

	if (IsA(statement, IndexStmt))
	{
		take_scope(&((IndexStmt *) statement)->options, InvalidOid, NULL);
		return;
	}
	foreach(cell, gives_scopes(alter) ? scoped_constraints(alter) : NIL)
		take_scope(&lfirst_node(Constraint, cell)->options, InvalidOid,
				   lfirst_node(Constraint, cell)->conname);
	if (retyped_columns(alter) != NIL)
		take_from_retyped_indexes(alter);
}

void
index_scope_drop(Oid index_id)
{
	Relation index = index_open(index_id, AccessShareLock);
	TableOptions options = options_read(index);

	options.others = list_delete_ptr(options.others, find_scope(options.others));
	options_write(index, &options);
	index_close(index, NoLock);
}

/* "local" is the default. If stored, a restore would refuse it once the table's key changed. */
static void
write_scope(Relation table, Relation index, DefElem *scope)
{
	TableOptions options;

	CommandCounterIncrement();
	if (secondary_scope_is_global(defGetString(scope)))
	{
		options = options_read(index);
		options_set(&options, list_make1(scope));
		options_write(index, &options);
	}
	else if (secondary_must_be_global(table, index))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("a unique index cannot be local unless it holds the whole partition key"),
				 errhint("Leave out the option \"%s\".", OPTION_SCOPE)));
}

void
index_scope_restore(Relation table, Relation index)
{
	ListCell *cell;

	foreach(cell, pending_scopes)
	{
		const PendingScope *pending = lfirst(cell);

		if (OidIsValid(pending->table_id) && pending->table_id != RelationGetRelid(table))
			continue;
		if (pending->index_name == NULL ||
			strcmp(pending->index_name, RelationGetRelationName(index)) == 0)
			write_scope(table, index, pending->scope);
	}
}
