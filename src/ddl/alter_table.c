/*
 * alter_table.c
 *	  Takes the options out of ALTER TABLE, to be set when the rest of it is done.
 *
 * PostgreSQL's own options go too, since it would check them together with those already stored.
 */
#include "postgres.h"

#include "access/relation.h"
#include "commands/tablecmds.h"

#include "base/access_method.h"
#include "ddl/alter_table.h"
#include "ddl/create_table.h"
#include "ddl/revision.h"
#include "table/options.h"

static bool
changes_options(const AlterTableCmd *command)
{
	return command->subtype == AT_SetRelOptions || command->subtype == AT_ResetRelOptions;
}

bool
alter_table_may_be_ours(const AlterTableStmt *statement)
{
	ListCell *cell;

	foreach(cell, statement->cmds)
	{
		const AlterTableCmd *command = lfirst(cell);

		if (changes_options(command) || command->subtype == AT_SetAccessMethod)
			return true;
	}
	return false;
}

static bool
will_be_ours(const AlterTableStmt *statement, Relation relation)
{
	ListCell *cell;

	foreach(cell, statement->cmds)
	{
		const AlterTableCmd *command = lfirst(cell);

		if (command->subtype == AT_SetAccessMethod)
			return RELKIND_HAS_TABLE_AM(relation->rd_rel->relkind) &&
				   access_method_is_ours(command->name);
	}
	return is_wide_table(relation);
}

static void
take_options(AlterTableStmt *statement, Revision *revision)
{
	ListCell *cell;

	foreach(cell, statement->cmds)
	{
		const AlterTableCmd *command = lfirst(cell);

		if (command->subtype == AT_SetRelOptions)
			revision->set = list_concat(revision->set, (List *) command->def);
		else if (command->subtype == AT_ResetRelOptions)
			revision->reset = list_concat(revision->reset, (List *) command->def);
		if (changes_options(command))
			statement->cmds = foreach_delete_current(statement->cmds, cell);
	}
	options_check_names(revision->set);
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

void
alter_table_prepare(AlterTableStmt *statement)
{
	Oid relation_id = AlterTableLookupRelation(statement, lock_level(statement));
	Relation relation;

	if (!OidIsValid(relation_id))
		return;
	relation = relation_open(relation_id, NoLock);
	if (is_wide_table(relation) || will_be_ours(statement, relation))
		take_options(statement, revision_note(relation));
	relation_close(relation, NoLock);
}
