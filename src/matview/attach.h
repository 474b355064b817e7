/*
 * attach.h
 *	  Ties a view to its base, and fills it.
 */
#ifndef WIDECOL_ATTACH_H
#define WIDECOL_ATTACH_H

#include "utils/relcache.h"

/* Call for a view that was just created or emptied. Locks the base against writers. */
extern void view_attach(Relation view);

/* Call after that. Returns the number of rows. */
extern uint64 view_populate(Relation view);

/* Raises an error if a table that is gaining a child has maintained views. */
extern void base_check_parent(Oid parent_id);

/* Call for the copy that a rewrite is about to fill, which must not make a base unlogged. */
extern void base_check_rewrite(Relation copy);

#endif
