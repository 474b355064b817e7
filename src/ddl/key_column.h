/*
 * key_column.h
 *	  Keeps the key options in step with the columns that they name.
 *
 * This cannot wait for the end of the statement, which may by then have given the name to another
 * column, rewritten the table or run an event trigger.
 */
#ifndef WIDECOL_KEY_COLUMN_H
#define WIDECOL_KEY_COLUMN_H

#include "access/attnum.h"
#include "utils/relcache.h"

/* Call these while the relation's descriptor still shows the column as it was. */
extern void key_column_follow_rename(Relation relation, AttrNumber attnum);
extern void key_column_drop(Relation relation, AttrNumber attnum);

#endif
