/*
 * triggers.h
 *	  The internal triggers that tie a view to its base.
 */
#ifndef WIDECOL_TRIGGERS_H
#define WIDECOL_TRIGGERS_H

#include "nodes/pg_list.h"
#include "utils/relcache.h"

extern void view_triggers_create(Relation view, Relation base);

/* The OIDs of a table's maintained views. */
extern List *views_of_table(Relation base);

/* Call when any trigger has been altered. */
extern void view_trigger_keep_enabled(Oid trigger_id);

#endif
