/*
 * hooks.c
 *	  Routes utility statements and catalog changes to the rest of this folder.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_database.h"
#include "storage/ipc.h"
#include "tcop/utility.h"
#include "utils/fmgroids.h"
#include "utils/snapmgr.h"

#include "am/hollow_index.h"
#include "base/access_method.h"
#include "ddl/alter_table.h"
#include "ddl/create_table.h"
#include "ddl/database.h"
#include "ddl/hooks.h"
#include "ddl/key_column.h"
#include "ddl/revision.h"
#include "worker/delegate.h"

/* The arguments of ProcessUtility. */
typedef struct UtilityCall
{
	PlannedStmt *plan;
	const char *text;
	bool read_only_tree;
	ProcessUtilityContext context;
	ParamListInfo params;
	QueryEnvironment *environment;
	DestReceiver *receiver;
	QueryCompletion *completion;
} UtilityCall;

static ProcessUtility_hook_type previous_utility;
static object_access_hook_type previous_object_access;
static bool reindexing;

static void
pass_on(const UtilityCall *call)
{
	(previous_utility ? previous_utility : standard_ProcessUtility)(
		call->plan, call->text, call->read_only_tree, call->context, call->params,
		call->environment, call->receiver, call->completion);
}

static Node *
writable_statement(UtilityCall *call)
{
	if (call->read_only_tree)
		call->plan = copyObject(call->plan);
	call->read_only_tree = false;
	return call->plan->utilityStmt;
}

static void
lift_bar(int code, Datum argument)
{
	workers_lift_bar();
}

static void
run_without_workers(const UtilityCall *call, Oid database)
{
	PG_ENSURE_ERROR_CLEANUP(lift_bar, 0);
	{
		workers_bar_database(database);
		pass_on(call);
	}
	PG_END_ENSURE_ERROR_CLEANUP(lift_bar, 0);
	workers_lift_bar();
}

static void
dispatch(UtilityCall *call)
{
	Node *statement = call->plan->utilityStmt;
	Oid database = database_to_vacate(statement);

	if (create_table_is_ours(statement))
		new_table = create_table_prepare(writable_statement(call));
	else if (IsA(statement, AlterTableStmt) && !XactReadOnly &&
			 alter_table_may_be_ours((AlterTableStmt *) statement))
		alter_table_prepare((AlterTableStmt *) writable_statement(call));

	if (OidIsValid(database))
		run_without_workers(call, database);
	else
		pass_on(call);
}

static void
process_utility(PlannedStmt *plan, const char *text, bool read_only_tree,
				ProcessUtilityContext context, ParamListInfo params, QueryEnvironment *environment,
				DestReceiver *receiver, QueryCompletion *completion)
{
	UtilityCall call = {plan,   text,        read_only_tree, context,
						params, environment, receiver,       completion};
	NewTable *outer_new_table = new_table;
	bool outer_reindexing = reindexing;
	bool own_scope = context != PROCESS_UTILITY_SUBCOMMAND;
	RevisionScope scope;

	if (own_scope)
		revision_scope_enter(&scope);
	PG_TRY();
	{
		new_table = NULL;
		reindexing = IsA(plan->utilityStmt, ReindexStmt);
		dispatch(&call);
	}
	PG_FINALLY();
	{
		new_table = outer_new_table;
		reindexing = outer_reindexing;
		if (own_scope)
			revision_scope_leave(&scope);
	}
	PG_END_TRY();
	if (own_scope)
		revision_scope_settle(&scope);
}

static void
check_new_index(Form_pg_index index)
{
	Relation relation = table_open(index->indrelid, NoLock);

	if (is_wide_table(relation))
	{
		/* Only REINDEX CONCURRENTLY makes a second index. */
		if (reindexing)
			ereport(ERROR,
					(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					 errmsg("concurrent reindexing is not supported on widecol table \"%s\"",
							RelationGetRelationName(relation)),
					 errhint("Its primary key's index stores nothing, and never needs it.")));
		hollow_index_check(relation, index);
		revision_note(relation);
	}
	table_close(relation, NoLock);
}

/* This runs before the index is built, so even CONCURRENTLY leaves nothing behind if refused. */
static void
index_created(Oid index_id)
{
	Relation catalog = table_open(IndexRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_index_indexrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(index_id));
	scan = systable_beginscan(catalog, IndexRelidIndexId, true, SnapshotSelf, 1, &key);
	tuple = systable_getnext(scan);
	if (HeapTupleIsValid(tuple))
		check_new_index((Form_pg_index) GETSTRUCT(tuple));
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
}

static void
relation_created(Oid relation_id)
{
	Relation relation = RelationIdGetRelation(relation_id);

	if (relation == NULL)
		return;
	if (relation->rd_rel->relkind == RELKIND_INDEX)
		index_created(relation_id);
	else if (relation->rd_rel->relkind == RELKIND_RELATION &&
			 OidIsValid(relation->rd_rel->relrewrite))
		alter_table_add_toast(relation);
	else if (is_wide_table(relation))
		create_table_adopt(relation);
	RelationClose(relation);
}

static void
column_changes(Oid relation_id, AttrNumber attnum, ObjectAccessType access)
{
	Relation relation = RelationIdGetRelation(relation_id);

	if (relation == NULL)
		return;
	if (is_wide_table(relation))
	{
		revision_note(relation);
		if (access == OAT_DROP)
			key_column_drop(relation, attnum);
		else
			key_column_follow_rename(relation, attnum);
	}
	RelationClose(relation);
}

static void
object_access(ObjectAccessType access, Oid class_id, Oid object_id, int column, void *argument)
{
	if (previous_object_access)
		previous_object_access(access, class_id, object_id, column, argument);

	if (class_id == DatabaseRelationId && access == OAT_DROP)
		database_forget(object_id);
	else if (class_id == RelationRelationId && access == OAT_POST_CREATE && column == 0)
		relation_created(object_id);
	else if (class_id == RelationRelationId && column > 0 &&
			 (access == OAT_POST_ALTER || access == OAT_DROP))
		column_changes(object_id, column, access);
}

void
ddl_hooks_init(void)
{
	previous_utility = ProcessUtility_hook;
	ProcessUtility_hook = process_utility;
	previous_object_access = object_access_hook;
	object_access_hook = object_access;
}
