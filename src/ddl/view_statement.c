/*
 * view_statement.c
 *	  Statements that create, refresh, alter or drop maintained views.
 *
 * PostgreSQL would fill a view row by row, and from a snapshot that misses the writers it waited
 * for. So CREATE and REFRESH reach it as WITH NO DATA, and the view is filled afterwards.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "commands/tablecmds.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "ddl/create_table.h"
#include "ddl/view_statement.h"
#include "matview/attach.h"
#include "matview/definition.h"
#include "matview/triggers.h"
#include "table/options.h"

static bool
names_key_option(List *options)
{
	ListCell *cell;

	foreach(cell, options)
	{
		const char *name = lfirst_node(DefElem, cell)->defname;

		if (strcmp(name, OPTION_PARTITION_KEY) == 0 || strcmp(name, OPTION_CLUSTERING_KEY) == 0)
			return true;
	}
	return false;
}

static bool
creates_maintained_view(Node *statement)
{
	const CreateTableAsStmt *create = (CreateTableAsStmt *) statement;

	return statement != NULL && IsA(statement, CreateTableAsStmt) &&
		   create->objtype == OBJECT_MATVIEW && names_key_option(create->into->options) &&
		   create_table_is_ours(statement);
}

static bool
changes_key(const AlterTableStmt *statement)
{
	ListCell *cell;

	foreach(cell, statement->cmds)
	{
		const AlterTableCmd *command = lfirst(cell);

		if ((command->subtype == AT_SetRelOptions || command->subtype == AT_ResetRelOptions) &&
			names_key_option((List *) command->def))
			return true;
	}
	return false;
}

static bool
leaves_widecol(const AlterTableStmt *statement)
{
	ListCell *cell;

	foreach(cell, statement->cmds)
	{
		const AlterTableCmd *command = lfirst(cell);

		if (command->subtype == AT_SetAccessMethod && !access_method_is_ours(command->name))
			return true;
	}
	return false;
}

bool
view_statement_may_be_ours(Node *statement)
{
	switch (nodeTag(statement))
	{
		case T_ExplainStmt:
			return creates_maintained_view(
				castNode(Query, ((ExplainStmt *) statement)->query)->utilityStmt);
		case T_RefreshMatViewStmt:
			return !XactReadOnly;
		case T_DropStmt:
			return !XactReadOnly && ((DropStmt *) statement)->removeType == OBJECT_MATVIEW;
		case T_AlterTableStmt:
			return !XactReadOnly && (changes_key((AlterTableStmt *) statement) ||
									 leaves_widecol((AlterTableStmt *) statement));
		default:
			return creates_maintained_view(statement);
	}
}

/* Takes the lock of the base, if the relation is a maintained view, before its own is taken. */
static void
lock_base(Oid relation_id, LOCKMODE mode)
{
	Relation view = try_relation_open(relation_id, AccessShareLock);
	Oid base_id = InvalidOid;

	if (view == NULL)
		return;
	if (view_is_maintained(view))
		base_id = view_definition(view).base_id;
	relation_close(view, AccessShareLock);
	if (OidIsValid(base_id))
		LockRelationOid(base_id, mode);
}

/* Writers lock the base and then the view. The other order would deadlock with them. */
static void
lock_base_first(const RangeVar *name, LOCKMODE mode)
{
	Oid view_id = RangeVarGetRelid(name, NoLock, true);

	if (get_rel_relkind(view_id) == RELKIND_MATVIEW &&
		object_ownercheck(RelationRelationId, view_id, GetUserId()))
		lock_base(view_id, mode);
}

static bool
is_maintained(Oid relation_id)
{
	Relation relation = relation_open(relation_id, NoLock);
	bool maintained = view_is_maintained(relation);

	relation_close(relation, NoLock);
	return maintained;
}

static ViewWork *
prepare_create(IntoClause *into)
{
	ViewWork *work = palloc0(sizeof(ViewWork));

	work->schema_id = RangeVarGetCreationNamespace(into->rel);
	work->name = into->rel->relname;
	work->populate = !into->skipData;
	into->skipData = true;
	return work;
}

static ViewWork *
prepare_refresh(RefreshMatViewStmt *statement)
{
	ViewWork *work = palloc0(sizeof(ViewWork));

	lock_base_first(statement->relation, ShareRowExclusiveLock);
	work->view_id = RangeVarGetRelidExtended(
		statement->relation, statement->concurrent ? ExclusiveLock : AccessExclusiveLock, 0,
		RangeVarCallbackMaintainsTable, NULL);
	if (!is_maintained(work->view_id))
		return NULL;
	if (statement->concurrent)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("refreshing materialized view \"%s\" concurrently is not supported",
							   statement->relation->relname),
						errhint("A view with a partition key stays current without REFRESH.")));
	work->populate = !statement->skipData;
	statement->skipData = true;
	return work;
}

static void
prepare_drop(const DropStmt *statement)
{
	ListCell *cell;

	foreach(cell, statement->objects)
		lock_base_first(makeRangeVarFromNameList(lfirst(cell)), AccessExclusiveLock);
}

static void
check_alter(AlterTableStmt *statement)
{
	Oid relation_id = AlterTableLookupRelation(statement, AccessExclusiveLock);

	if (get_rel_relkind(relation_id) == RELKIND_MATVIEW &&
		(changes_key(statement) || is_maintained(relation_id)))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("changing how materialized view \"%s\" is stored is not supported",
						statement->relation->relname),
				 errdetail("A maintained view's key and access method are set when it is created."),
				 errhint("Drop the view and create it again.")));
}

ViewWork *
view_statement_prepare(Node *statement)
{
	if (IsA(statement, CreateTableAsStmt))
		return prepare_create(((CreateTableAsStmt *) statement)->into);
	if (IsA(statement, RefreshMatViewStmt))
		return prepare_refresh((RefreshMatViewStmt *) statement);

	if (IsA(statement, DropStmt))
		prepare_drop((DropStmt *) statement);
	else if (IsA(statement, AlterTableStmt))
		check_alter((AlterTableStmt *) statement);
	else
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("EXPLAIN is not supported for creating a materialized view with a "
							   "partition key"),
						errhint("Explain the view's query instead.")));
	return NULL;
}

/* NULL if the statement created nothing, which IF NOT EXISTS allows. */
static Relation
open_new_view(const ViewWork *work)
{
	Oid view_id = get_relname_relid(work->name, work->schema_id);

	if (new_table != NULL)
		return NULL;
	if (!OidIsValid(view_id))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("materialized view \"%s\" was renamed or dropped while it was being "
							   "created",
							   work->name)));
	return relation_open(view_id, AccessExclusiveLock);
}

void
view_statement_finish(const ViewWork *work, QueryCompletion *completion)
{
	bool created = !OidIsValid(work->view_id);
	Relation view;

	CommandCounterIncrement();
	view = created ? open_new_view(work) : relation_open(work->view_id, NoLock);
	if (view == NULL)
		return;

	/* With only a clustering key it is not, and is refused when the statement's keys are settled.
	 */
	if (view_is_maintained(view))
	{
		view_attach(view);
		if (work->populate)
		{
			uint64 count = view_populate(view);

			if (completion != NULL)
				SetQueryCompletion(
					completion, created ? CMDTAG_SELECT : CMDTAG_REFRESH_MATERIALIZED_VIEW, count);
		}
	}
	relation_close(view, NoLock);
}

/* SET EXPRESSION changes the stored values by a rewrite, which fires no trigger. */
void
view_statement_check_expression(Oid table_id, AttrNumber attnum)
{
	Relation table = relation_open(table_id, NoLock);
	ListCell *cell;

	foreach(cell, views_of_table(table))
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), attnum - 1);
		Relation view;

		if (!column->attgenerated)
			break;
		view = relation_open(lfirst_oid(cell), AccessShareLock);
		if (list_member_int(view_definition(view).columns, attnum))
			view_refuse(view,
						psprintf("It would miss the new values of generated column \"%s\".",
								 get_attname(table_id, attnum, false)),
						"Drop the view, and create it again afterwards.");
		relation_close(view, AccessShareLock);
	}
	relation_close(table, NoLock);
}
