/*
 * alter_table.c
 *	  Takes the options out of ALTER TABLE, to be set when the rest of it is done.
 *
 * PostgreSQL's own options go too, since it would check them together with those already stored.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/toasting.h"
#include "commands/tablecmds.h"

#include "base/access_method.h"
#include "ddl/alter_table.h"
#include "ddl/create_table.h"
#include "ddl/index_scope.h"
#include "ddl/revision.h"
#include "table/options.h"

static bool
changes_options(const AlterTableCmd *command)
{
	return command->subtype == AT_SetRelOptions || command->subtype == AT_ResetRelOptions;
}

static int
count_storage_commands(const AlterTableStmt *statement)
{
	int count = 0;
	ListCell *cell;

	foreach(cell, statement->cmds)
	{
		const AlterTableCmd *command = lfirst(cell);

		count += changes_options(command) || command->subtype == AT_SetAccessMethod;
	}
	return count;
}

bool
alter_table_may_be_ours(const AlterTableStmt *statement)
{
	return count_storage_commands(statement) > 0;
}

static bool
will_be_ours(const AlterTableStmt *statement, Relation relation)
{
	bool ours = is_wide_table(relation);
	ListCell *cell;

	foreach(cell, statement->cmds)
	{
		const AlterTableCmd *command = lfirst(cell);

		if (command->subtype == AT_SetAccessMethod)
			ours = access_method_is_ours(command->name);
	}
	return ours && RELKIND_HAS_TABLE_AM(relation->rd_rel->relkind);
}

static void
take_options(AlterTableStmt *statement, LOCKMODE level, Revision *revision)
{
	ListCell *cell;

	foreach(cell, statement->cmds)
	{
		AlterTableCmd *command = lfirst(cell);

		if (!changes_options(command))
			continue;
		if (command->subtype == AT_SetRelOptions)
			options_check_names((List *) command->def);
		revision->option_commands = lappend(revision->option_commands, copyObject(command));

		/* An empty command is still reported to event triggers, but takes the strongest lock. */
		if (level == AccessExclusiveLock)
			command->def = NULL;
		else
			statement->cmds = foreach_delete_current(statement->cmds, cell);
	}
}

/* PostgreSQL does not know our options, and would lock too weakly for them. */
static LOCKMODE
lock_level(const AlterTableStmt *statement)
{
	LOCKMODE level = Max(AlterTableGetLockLevel(statement->cmds), ShareUpdateExclusiveLock);
	ListCell *cell;
	ListCell *option;

	foreach(cell, statement->cmds)
	{
		const AlterTableCmd *command = lfirst(cell);

		if (!changes_options(command))
			continue;
		foreach(option, (List *) command->def)
		{
			if (option_is_ours(lfirst(option)))
				return AccessExclusiveLock;
		}
	}
	return level;
}

static void
prepare_wide_table(AlterTableStmt *statement, LOCKMODE level, Relation relation)
{
	Revision *revision = revision_note(relation);

	take_options(statement, level, revision);

	/* If nothing else can change the key, a conversion writes the rows by it the first time. */
	if (!is_wide_table(relation) &&
		count_storage_commands(statement) == list_length(statement->cmds))
		revision_store_options(revision, relation);
}

static void
drop_our_options(Relation relation)
{
	TableOptions options = options_read(relation);
	ListCell *cell;

	options_drop_ours(&options);
	options_write(relation, &options);
	foreach(cell, RelationGetIndexList(relation))
		index_scope_drop(lfirst_oid(cell));
}

void
alter_table_prepare(AlterTableStmt *statement)
{
	LOCKMODE level = lock_level(statement);
	Oid relation_id = AlterTableLookupRelation(statement, level);
	Relation relation;

	if (!OidIsValid(relation_id))
		return;
	relation = relation_open(relation_id, NoLock);
	if (will_be_ours(statement, relation))
		prepare_wide_table(statement, level, relation);
	else if (is_wide_table(relation))
		drop_our_options(relation);
	relation_close(relation, NoLock);
}

void
alter_table_add_toast(Relation copy)
{
	Relation original = relation_open(copy->rd_rel->relrewrite, NoLock);

	if (is_wide_table(original) && !is_wide_table(copy))
	{
		CommandCounterIncrement();
		NewHeapCreateToastTable(RelationGetRelid(copy), (Datum) 0, AccessExclusiveLock, InvalidOid);
	}
	relation_close(original, NoLock);
}
