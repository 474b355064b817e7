/*
 * revision.c
 *	  Notes the tables that a statement changes, and brings their keys in line when it ends.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "commands/cluster.h"
#include "parser/parse_relation.h"
#include "storage/lmgr.h"

#include "ddl/key_choice.h"
#include "ddl/revision.h"
#include "table/table.h"

static RevisionScope *current_scope;

void
revision_scope_enter(RevisionScope *scope)
{
	*scope = (RevisionScope){current_scope, CurrentMemoryContext, NIL};
	current_scope = scope;
}

void
revision_scope_leave(RevisionScope *scope)
{
	current_scope = scope->outer;
}

static List *
attnums_of(Relation relation, List *names)
{
	List *attnums = NIL;
	ListCell *cell;

	foreach(cell, names)
		attnums =
			lappend_int(attnums, attnameAttNum(relation, ((KeyName *) lfirst(cell))->name, false));
	return attnums;
}

Revision *
revision_note(Relation relation)
{
	MemoryContext caller;
	TableOptions options;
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
	options = options_read(relation);
	revision = palloc0(sizeof(Revision));
	revision->relation_id = RelationGetRelid(relation);
	revision->partition_attnums = attnums_of(relation, options.partition_key);
	revision->clustering_attnums = attnums_of(relation, options.clustering_key);
	current_scope->revisions = lappend(current_scope->revisions, revision);
	MemoryContextSwitchTo(caller);
	return revision;
}

/* Follows renamed columns, and leaves out dropped ones. */
static List *
respell(Relation relation, List *names, List *attnums)
{
	List *current = NIL;
	ListCell *name_cell;
	ListCell *attnum_cell;

	forboth(name_cell, names, attnum_cell, attnums)
	{
		KeyName *key = lfirst(name_cell);
		int attnum = lfirst_int(attnum_cell);

		if (attnum == InvalidAttrNumber ||
			TupleDescAttr(RelationGetDescr(relation), attnum - 1)->attisdropped)
			continue;
		key->name = pstrdup(NameStr(*attnumAttName(relation, attnum)));
		current = lappend(current, key);
	}
	return current;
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

static TableOptions
revised_options(const Revision *revision, Relation relation)
{
	TableOptions options = options_read(relation);
	List *named = list_concat_copy(revision->set, revision->reset);
	KeyWishes wishes = {.partition_key = mentions(named, OPTION_PARTITION_KEY),
						.clustering_key = mentions(revision->set, OPTION_CLUSTERING_KEY),
						.created = revision->created};

	if (!revision->created)
	{
		options.partition_key =
			respell(relation, options.partition_key, revision->partition_attnums);
		options.clustering_key =
			respell(relation, options.clustering_key, revision->clustering_attnums);
		if (options.partition_key == NIL)
			options.clustering_key = NIL;
	}
	options_reset(&options, revision->reset);
	options_set(&options, revision->set);

	if (is_wide_table(relation))
		key_choice_complete(&options, relation, wishes);
	else
		options_drop_ours(&options);
	return options;
}

/*
 * The first write fixes an empty file's key, and a rollback would not undo that. So an empty table
 * whose key may have changed gets a new file too, unless a rollback would take the table with it.
 */
static bool
needs_new_file(Relation relation, const KeyLayout *before, const KeyLayout *after)
{
	const Ring *stored = ring_read(relation);

	if (stored != NULL)
		return memcmp(&stored->layout, after, sizeof(KeyLayout)) != 0;
	if (relation->rd_createSubid == GetCurrentSubTransactionId())
		return false;
	return memcmp(before, after, sizeof(KeyLayout)) != 0 ||
		   CheckRelationLockedByMe(relation, AccessExclusiveLock, true);
}

static void
settle(const Revision *revision)
{
	Relation relation = try_relation_open(revision->relation_id, AccessShareLock);
	bool rewrite = false;
	TableOptions options;

	if (relation == NULL)
		return;

	options = revised_options(revision, relation);
	if (is_wide_table(relation))
	{
		TableOptions stored = options_read(relation);
		KeyLayout before = options_layout(&stored, relation);
		KeyLayout after = options_layout(&options, relation);

		/* Once writers are out, the file cannot stop being empty. */
		if (memcmp(&before, &after, sizeof(KeyLayout)) != 0)
			LockRelationOid(revision->relation_id, AccessExclusiveLock);
		if (revision->created || memcmp(&before, &after, sizeof(KeyLayout)) != 0)
			key_choice_advise(&after, relation);
		rewrite = needs_new_file(relation, &before, &after);
	}
	options_write(relation, &options);
	relation_close(relation, NoLock);

	if (rewrite)
	{
		cluster_rel(revision->relation_id, InvalidOid, &(ClusterParams){0});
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
