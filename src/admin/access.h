/*
 * access.h
 *	  Opens the table that one of the SQL functions was given.
 */
#ifndef WIDECOL_ACCESS_H
#define WIDECOL_ACCESS_H

#include "utils/relcache.h"

typedef enum TableRight
{
	RIGHT_SELECT,
	RIGHT_OWNER
} TableRight;

/* Takes AccessShareLock. Raises an error unless it is a widecol table that the user may use so. */
extern Relation open_wide_table(Oid relation_id, TableRight right);

/* The same, but any table that has maintained views will do. */
extern Relation open_wide_table_or_base(Oid relation_id, TableRight right);

/* False for another session's temporary table, and for an unlogged one on a standby. */
extern bool table_file_is_readable(Relation relation);

#endif
