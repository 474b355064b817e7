/*
 * attach.c
 *	  Ties a view to its base, and fills it.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "commands/matview.h"
#include "commands/tablecmds.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "parser/parse_relation.h"
#include "utils/acl.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "matview/attach.h"
#include "matview/definition.h"
#include "matview/fill.h"
#include "matview/freshness.h"
#include "matview/triggers.h"
#include "table/options.h"

static void
refuse_children(Relation view, Relation base)
{
	view_refuse(view,
				psprintf("The view would miss the rows of tables that inherit from \"%s\".",
						 RelationGetRelationName(base)),
				"Use a view of a table that has no children.");
}

static void
refuse_unlogged(Relation view, Relation base)
{
	view_refuse(view,
				psprintf("A crash would empty unlogged table \"%s\" but not the view.",
						 RelationGetRelationName(base)),
				"Use a view of a logged table.");
}

static void
refuse_if_viewed(Oid table_id, void (*refuse)(Relation view, Relation base))
{
	Relation table = relation_open(table_id, AccessShareLock);
	List *views = views_of_table(table);

	if (views != NIL)
		refuse(table_open(linitial_oid(views), AccessShareLock), table);
	relation_close(table, AccessShareLock);
}

void
base_check_parent(Oid parent_id)
{
	refuse_if_viewed(parent_id, refuse_children);
}

void
base_check_rewrite(Relation copy)
{
	if (!RelationIsPermanent(copy))
		refuse_if_viewed(copy->rd_rel->relrewrite, refuse_unlogged);
}

/* The name of the view's column that repeats one of the base's, preferring one in the key. */
static char *
name_in_view(Relation view, List *key, AttrNumber base_column)
{
	List *targets = view_definition(view).targets;
	char *name = NULL;
	ListCell *cell;

	foreach(cell, targets)
	{
		const TargetEntry *target = lfirst(cell);
		const Expr *value = target->expr;
		char *candidate = pstrdup(NameStr(*attnumAttName(view, target->resno)));

		while (IsA(value, CollateExpr))
			value = ((const CollateExpr *) value)->arg;
		if (IsA(value, Var) && ((const Var *) value)->varattno == base_column &&
			(name == NULL || key_option_find(key, candidate) != NULL))
			name = candidate;
	}
	return name;
}

/* Adds to the clustering key what it lacks of the primary key, so that a key names one row. */
static void
complete_key(Relation view, Relation base, Relation primary_key)
{
	TableOptions options = options_read(view);

	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(primary_key); i++)
	{
		AttrNumber base_column = primary_key->rd_index->indkey.values[i];
		List *key = list_concat_copy(options.partition_key, options.clustering_key);
		KeyName *column = palloc0(sizeof(KeyName));

		column->name = name_in_view(view, key, base_column);
		if (column->name == NULL)
			view_refuse(view,
						psprintf("Its query leaves out column \"%s\" of the primary key of \"%s\".",
								 NameStr(*attnumAttName(base, base_column)),
								 RelationGetRelationName(base)),
						"Select each column of the primary key, under any name.");
		if (key_option_find(key, column->name) == NULL)
			options.clustering_key = lappend(options.clustering_key, column);
	}
	options_check_columns(&options, view);
	options_write(view, &options);
}

static void
rely_on_primary_key(Relation view, Relation base, Oid index_id)
{
	Relation index = index_open(index_id, AccessShareLock);
	ObjectAddress dependent = {RelationRelationId, RelationGetRelid(view)};
	ObjectAddress constraint = {ConstraintRelationId, get_index_constraint(index_id)};

	complete_key(view, base, index);
	index_close(index, AccessShareLock);
	deleteDependencyRecordsForClass(RelationRelationId, RelationGetRelid(view),
									ConstraintRelationId, DEPENDENCY_NORMAL);
	recordDependencyOn(&dependent, &constraint, DEPENDENCY_NORMAL);
	CommandCounterIncrement();
}

/* A view can see and can fail every write to its base, as a trigger can. */
static void
create_triggers(Relation view, Oid base_id)
{
	Relation base = table_open(base_id, AccessShareLock);

	if (!list_member_oid(views_of_table(base), RelationGetRelid(view)))
	{
		AclResult result = pg_class_aclcheck(base_id, GetUserId(), ACL_TRIGGER);

		if (result != ACLCHECK_OK)
			aclcheck_error(result, OBJECT_TABLE, RelationGetRelationName(base));
		view_triggers_create(view, base);
	}
	table_close(base, NoLock);
}

void
view_attach(Relation view)
{
	ViewDefinition definition = view_definition(view);
	Oid base_id = definition.base_id;
	Relation base;

	/* The full check needs planning, which in a restore would run the owner's code as another. */
	if (contain_volatile_functions((Node *) list_make2(definition.targets, definition.filter)))
		view_refuse_mutable(view);

	create_triggers(view, base_id);
	base = table_open(base_id, ShareRowExclusiveLock);

	/* A statement that is already writing the base would go on as if there were no view. */
	CheckTableNotInUse(base, "create or refresh a view of");
	if (find_inheritance_children(base_id, NoLock) != NIL)
		refuse_children(view, base);
	if (!RelationIsPermanent(base))
		refuse_unlogged(view, base);

	/* A restore may add the primary key after the view, but before it fills it. */
	if (OidIsValid(RelationGetPrimaryKeyIndex(base, false)))
		rely_on_primary_key(view, base, RelationGetPrimaryKeyIndex(base, false));
	table_close(base, NoLock);
}

uint64
view_populate(Relation view)
{
	ViewDefinition definition = view_definition(view);
	Relation base = table_open(definition.base_id, NoLock);
	uint64 count;

	if (!OidIsValid(RelationGetPrimaryKeyIndex(base, false)))
		view_refuse(view,
					psprintf("Table \"%s\" has no primary key, or a deferrable one.",
							 RelationGetRelationName(base)),
					"Give the table a primary key that is not deferrable.");
	compat_check_rights(definition.query, definition.base_entry, view->rd_rel->relowner);

	count = view_fill(view, base);
	SetMatViewPopulatedState(view, true);
	freshness_note_fill(view, base);
	table_close(base, NoLock);
	return count;
}
