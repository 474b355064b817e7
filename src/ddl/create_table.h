/*
 * create_table.h
 *	  Carries widecol's options past PostgreSQL's checks in CREATE TABLE and its relatives.
 */
#ifndef WIDECOL_CREATE_TABLE_H
#define WIDECOL_CREATE_TABLE_H

#include "nodes/parsenodes.h"
#include "utils/relcache.h"

typedef struct NewTable
{
	const char *name;
	List *options; /* of DefElem, taken from the statement */
} NewTable;

/* What the running statement is about to create, or NULL. */
extern NewTable *new_table;

/* NULL names the default access method. */
extern bool access_method_is_ours(const char *name);

/* NULL if there is no such relation, or it has no access method. Takes no lock. */
extern char *access_method_of(const RangeVar *name);

/* Whether a utility statement makes a widecol table. */
extern bool create_table_is_ours(Node *statement);

/* Takes our options out of such a statement. */
extern NewTable *create_table_prepare(Node *statement);

/* Call as soon as a widecol table exists, before any row can arrive. */
extern void create_table_adopt(Relation relation);

#endif
