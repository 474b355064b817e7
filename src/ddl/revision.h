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

typedef struct Revision
{
	Oid relation_id;
	bool created;

	/* The key options as the statement found them, by attribute number, which renaming keeps. */
	List *partition_attnums;
	List *clustering_attnums;

	/* What the statement says with WITH, SET or RESET: lists of DefElem. */
	List *set;
	List *reset;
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

#endif
