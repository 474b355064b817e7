/*
 * index_scope.h
 *	  Carries an index's scope past btree's checks, which do not know that option.
 */
#ifndef WIDECOL_INDEX_SCOPE_H
#define WIDECOL_INDEX_SCOPE_H

#include "nodes/parsenodes.h"
#include "utils/relcache.h"

/* The scopes that the running statement has taken out, for the indexes that it will create. */
extern List *pending_scopes;

/* Whether it gives an index of a widecol table a scope, or may be ALTER TYPE on one. */
extern bool index_scope_is_at_stake(Node *statement);

/* Takes the scope out of the statement, or out of the indexes that ALTER TYPE will make anew. */
extern void index_scope_take(Node *statement);

/* Gives a new index its scope, if one is pending. */
extern void index_scope_restore(Relation table, Relation index);

/* For an index that becomes a primary key's, or a heap table's. */
extern void index_scope_drop(Oid index_id);

#endif
