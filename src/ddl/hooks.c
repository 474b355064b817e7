/*
 * hooks.c
 *	  Routes utility statements and catalog changes to the rest of this folder.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_database.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "storage/ipc.h"
#include "tcop/utility.h"

#include "base/access_method.h"
#include "ddl/alter_table.h"
#include "ddl/create_index.h"
#include "ddl/create_table.h"
#include "ddl/database.h"
#include "ddl/hooks.h"
#include "ddl/key_column.h"
#include "ddl/index_scope.h"
#include "ddl/revision.h"
#include "ddl/view_statement.h"
#include "lsm/memtable_pool.h"
#include "matview/attach.h"
#include "matview/triggers.h"
#include "storage/wal.h"
#include "table/pending.h"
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
	ViewWork *view_work = NULL;

	pending_flush();
	if (view_statement_may_be_ours(statement))
		view_work = view_statement_prepare(writable_statement(call));
	if (create_table_is_ours(statement))
		new_table = create_table_prepare(writable_statement(call));
	else if (IsA(statement, AlterTableStmt) && !XactReadOnly &&
			 alter_table_may_be_ours((AlterTableStmt *) statement))
		alter_table_prepare((AlterTableStmt *) writable_statement(call));

	if (index_scope_is_at_stake(statement))
		index_scope_take(writable_statement(call));

	if (OidIsValid(database))
		run_without_workers(call, database);
	else
		pass_on(call);

	if (view_work != NULL)
		view_statement_finish(view_work, call->completion);
	pending_flush();
}

static void
process_utility(PlannedStmt *plan, const char *text, bool read_only_tree,
				ProcessUtilityContext context, ParamListInfo params, QueryEnvironment *environment,
				DestReceiver *receiver, QueryCompletion *completion)
{
	UtilityCall call = {plan,   text,        read_only_tree, context,
						params, environment, receiver,       completion};
	NewTable *outer_new_table = new_table;
	List *outer_scopes = pending_scopes;
	bool own_scope = context != PROCESS_UTILITY_SUBCOMMAND;
	RevisionScope scope;

	if (own_scope)
		revision_scope_enter(&scope);
	PG_TRY();
	{
		new_table = NULL;
		pending_scopes = NIL;
		dispatch(&call);
	}
	PG_FINALLY();
	{
		new_table = outer_new_table;
		pending_scopes = outer_scopes;
		if (own_scope)
			revision_scope_leave(&scope);
	}
	PG_END_TRY();
	if (own_scope)
		revision_scope_settle(&scope);
}

static void
relation_created(Oid relation_id)
{
	Relation relation = RelationIdGetRelation(relation_id);

	if (relation == NULL)
		return;
	if (relation->rd_rel->relkind == RELKIND_INDEX)
		create_index_adopt(relation_id, true);
	else if (relation->rd_rel->relkind == RELKIND_RELATION &&
			 OidIsValid(relation->rd_rel->relrewrite))
	{
		base_check_rewrite(relation);
		alter_table_add_toast(relation);
	}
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

	/* A copy of a template can take a dropped database's OID, and so the names of its memtables. */
	if (class_id == DatabaseRelationId && access == OAT_POST_CREATE)
		wal_forget_database(object_id);
	else if (class_id == DatabaseRelationId && access == OAT_DROP)
		pool_discard_database(object_id);
	else if (class_id == RelationRelationId && access == OAT_POST_CREATE && column == 0)
		relation_created(object_id);
	else if (class_id == IndexRelationId && access == OAT_POST_ALTER)
		create_index_adopt(object_id, false);
	else if (class_id == RelationRelationId && column > 0 &&
			 (access == OAT_POST_ALTER || access == OAT_DROP))
		column_changes(object_id, column, access);
	else if (class_id == AttrDefaultRelationId && access == OAT_POST_CREATE)
		view_statement_check_expression(object_id, column);
	else if (class_id == TriggerRelationId && access == OAT_POST_ALTER)
		view_trigger_keep_enabled(object_id);
	else if (class_id == InheritsRelationId && access == OAT_POST_ALTER)
		base_check_parent(((ObjectAccessPostAlter *) argument)->auxiliary_id);
}

void
ddl_hooks_init(void)
{
	previous_utility = ProcessUtility_hook;
	ProcessUtility_hook = process_utility;
	previous_object_access = object_access_hook;
	object_access_hook = object_access;
}
