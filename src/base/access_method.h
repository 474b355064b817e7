/*
 * access_method.h
 *	  Recognizes widecol tables.
 */
#ifndef WIDECOL_ACCESS_METHOD_H
#define WIDECOL_ACCESS_METHOD_H

#include "access/tableam.h"
#include "utils/rel.h"

/* Defined in am/table_am.c. The layers below it use only its address. */
extern const TableAmRoutine wide_table_routine;

static inline bool
is_wide_table(Relation relation)
{
	return relation->rd_tableam == &wide_table_routine;
}

#endif
