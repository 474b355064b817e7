/*
 * revision.c
 *	  Notes the tables that a statement changes, and brings their keys in line when it ends.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "commands/tablecmds.h"
#include "miscadmin.h"
#include "storage/lmgr.h"

#include "base/compat.h"
#include "ddl/key_choice.h"
#include "ddl/revision.h"
#include "table/table.h"

static RevisionScope *current_scope;

void
revision_scope_enter(RevisionScope *scope)
{
	*scope = (RevisionScope) {current_scope, CurrentMemoryContext, NIL};
	current_scope = scope;
}

void
revision_scope_leave(RevisionScope *scope)
{
	current_scope = scope->outer;
}

static KeyLayout
layout_in_catalog(Relation relation)
{
	TableOptions options = options_read(relation);

	return options_layout(&options, relation);
}

static bool
layouts_differ(const KeyLayout *first, const KeyLayout *second)
{
	return memcmp(first, second, sizeof(KeyLayout)) != 0;
}

Revision *
revision_note(Relation relation)
{
	MemoryContext caller;
	Revision *revision;
	ListCell *cell;

	if (current_scope == NULL)
		return NULL;
	foreach(cell, current_scope->revisions)
	{
		if (((Revision *) lfirst(cell))->relation_id == RelationGetRelid(relation))
			return lfirst(cell);
	}

	caller = MemoryContextSwitchTo(current_scope->context);
	revision = palloc0(sizeof(Revision));
	revision->relation_id = RelationGetRelid(relation);
	revision->old_layout = layout_in_catalog(relation);
	current_scope->revisions = lappend(current_scope->revisions, revision);
	MemoryContextSwitchTo(caller);
	return revision;
}

static bool
mentions(List *definitions, const char *name)
{
	ListCell *cell;

	foreach(cell, definitions)
	{
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return true;
	}
	return false;
}

void
revision_store_options(const Revision *revision, Relation relation)
{
	TableOptions options = options_read(relation);
	KeyWishes wishes = {.created = revision->created};
	ListCell *cell;

	foreach(cell, revision->option_commands)
	{
		const AlterTableCmd *command = lfirst(cell);
		List *definitions = (List *) command->def;

		wishes.partition_key |= mentions(definitions, OPTION_PARTITION_KEY);
		if (mentions(definitions, OPTION_CLUSTERING_KEY))
			wishes.clustering_key = command->subtype == AT_SetRelOptions;

		if (command->subtype == AT_SetRelOptions)
			options_set(&options, definitions);
		else
			options_reset(&options, definitions);
	}
	key_choice_complete(&options, relation, wishes);
	options_write(relation, &options);
}

/*
 * The first write fixes an empty file's key, and a rollback would not undo that. So an empty table
 * whose key has changed gets a new file too, unless a rollback would take the table with it.
 */
static bool
needs_new_file(const Revision *revision, Relation relation, const KeyLayout *layout)
{
	const Ring *stored;

	/* pg_upgrade brings the old files later, and another session's pages are out of reach. */
	if (IsBinaryUpgrade || RELATION_IS_OTHER_TEMP(relation))
		return false;

	stored = ring_read(relation);
	if (stored != NULL)
		return layouts_differ(&stored->layout, layout);
	return layouts_differ(&revision->old_layout, layout) &&
		   relation->rd_createSubid != GetCurrentSubTransactionId();
}

/* Says whether the table must be rewritten to match the catalog. */
static bool
settle_catalog(const Revision *revision, Relation relation)
{
	KeyLayout layout;

	revision_store_options(revision, relation);
	layout = layout_in_catalog(relation);
	if (revision->created || layouts_differ(&revision->old_layout, &layout))
	{
		/* Once writers are out, the file cannot stop being empty. */
		LockRelationOid(revision->relation_id, AccessExclusiveLock);
		key_choice_advise(&layout, relation);
	}
	return needs_new_file(revision, relation, &layout);
}

static void
settle(const Revision *revision)
{
	Relation relation = try_relation_open(revision->relation_id, AccessShareLock);
	bool rewrite;

	if (relation == NULL)
		return;
	rewrite = is_wide_table(relation) && settle_catalog(revision, relation);
	if (rewrite)
		CheckTableNotInUse(relation, "change the key of");
	relation_close(relation, NoLock);

	if (rewrite)
	{
		compat_rewrite_table(revision->relation_id);
		CommandCounterIncrement();
	}
}

void
revision_scope_settle(RevisionScope *scope)
{
	ListCell *cell;

	if (scope->revisions == NIL)
		return;
	CommandCounterIncrement();
	foreach(cell, scope->revisions)
		settle(lfirst(cell));
}
