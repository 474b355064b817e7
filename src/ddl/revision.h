/*
 * revision.h
 *	  Notes the tables that a statement changes, and brings their keys in line when it ends.
 *
 * A key can change in many ways, some far from ALTER TABLE, such as DROP TYPE ... CASCADE. So
 * nothing here asks what the statement was: it compares the catalog with the table's file.
 */
#ifndef WIDECOL_REVISION_H
#define WIDECOL_REVISION_H

#include "nodes/pg_list.h"
#include "utils/relcache.h"

#include "format/key.h"

typedef struct Revision
{
	Oid relation_id;
	bool created;
	KeyLayout old_layout;  /* as the statement found it */
	List *option_commands; /* of AlterTableCmd: each SET and RESET, in order */
} Revision;

typedef struct RevisionScope
{
	struct RevisionScope *outer;
	MemoryContext context;
	List *revisions;
} RevisionScope;

/* A scope spans one statement with its subcommands. Leave it also after an error. */
extern void revision_scope_enter(RevisionScope *scope);
extern void revision_scope_leave(RevisionScope *scope);
extern void revision_scope_settle(RevisionScope *scope);

/* Call before the table's columns change. NULL if no utility statement is running. */
extern Revision *revision_note(Relation relation);

/* Carries out the option commands, and spells out the key. Settling does this too. */
extern void revision_store_options(const Revision *revision, Relation relation);

#endif
