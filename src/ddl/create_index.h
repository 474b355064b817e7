/*
 * create_index.h
 *	  Checks new indexes of widecol tables, and carries their scope past btree's checks.
 */
#ifndef WIDECOL_CREATE_INDEX_H
#define WIDECOL_CREATE_INDEX_H

#include "nodes/parsenodes.h"
#include "utils/relcache.h"

/* The scope that the running statement gives its index, or NULL. */
extern DefElem *new_index_scope;

/* Whether it is an IndexStmt with a scope, for a widecol table. */
extern bool create_index_has_scope(Node *statement);
extern DefElem *create_index_take_scope(IndexStmt *statement);

/* Call when any index has entered the catalog, before it is built; and when one is made primary. */
extern void create_index_adopt(Oid index_id, bool is_new);

#endif
