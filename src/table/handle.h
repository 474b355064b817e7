/*
 * handle.h
 *	  A row's ctid: a backend-local name for one version's position, good for one transaction.
 */
#ifndef WIDECOL_HANDLE_H
#define WIDECOL_HANDLE_H

#include "lib/stringinfo.h"
#include "storage/itemptr.h"
#include "utils/relcache.h"

typedef enum HandleUse
{
	HANDLES_NONE,	 /* nobody will use the ctid */
	HANDLES_PRIVATE, /* the executor will, to find the row again */
	HANDLES_VISIBLE	 /* SQL may compare it, so a version must always get the same one */
} HandleUse;

extern void handle_init(void);

extern void handle_assign(Relation relation, const char *position, int length, HandleUse use,
						  ItemPointer handle);

/* Copies out the position. False if the handle is another table's; an error if it is unknown. */
extern bool handle_resolve(Relation relation, ItemPointer handle, StringInfo position);

/* False for the ctid of a row that was given HANDLES_NONE. */
extern bool handle_is_assigned(ItemPointer handle);

/* Stands in for the ctid of a row that was not written because its key is taken. */
extern void handle_set_duplicate(ItemPointer handle);
extern bool handle_is_duplicate(ItemPointer handle);

#endif
