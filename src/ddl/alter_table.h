/*
 * alter_table.h
 *	  Takes the options out of ALTER TABLE, to be set when the rest of it is done.
 */
#ifndef WIDECOL_ALTER_TABLE_H
#define WIDECOL_ALTER_TABLE_H

#include "nodes/parsenodes.h"
#include "utils/relcache.h"

/* Whether the statement sets options or the access method, of whatever table. */
extern bool alter_table_may_be_ours(const AlterTableStmt *statement);

/* Locks the table, and changes the statement if it is or will be a widecol table. */
extern void alter_table_prepare(AlterTableStmt *statement);

/*
 * Call for the copy that a rewrite is about to fill. PostgreSQL gives it a TOAST table only if the
 * original has one, which would leave a widecol table that becomes a heap with none.
 */
extern void alter_table_add_toast(Relation copy);

#endif
