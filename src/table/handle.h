/*
 * handle.h
 *	  A row's ctid: a backend-local name for one version's position, good for one transaction.
 */
#ifndef WIDECOL_HANDLE_H
#define WIDECOL_HANDLE_H

#include "storage/itemptr.h"
#include "utils/relcache.h"

#include "format/entry.h"

typedef enum HandleUse
{
	HANDLES_NONE,    /* nobody will use the ctid */
	HANDLES_PRIVATE, /* the executor will, to find the row again */
	HANDLES_VISIBLE  /* SQL may compare it, so a version must always get the same one */
} HandleUse;

extern void handle_init(void);

/* What a row that is written or locked needs: "needed", or more if SQL may see its ctid. */
extern HandleUse handle_use_for_write(HandleUse needed);

/* The position may be NULL for HANDLES_NONE. */
extern void handle_assign(Relation relation, const Position *position, HandleUse use,
						  ItemPointer handle);

/* Allocates a copy. NULL if the handle is another table's; an error if it is unknown. */
extern Position *handle_resolve(Relation relation, ItemPointer handle);

/* A ctid for all the rows of a scan that gives out no handles. It names the scan. */
extern void handle_name_scan(ItemPointer name);

/* False for the name of a scan, and for the ctid of a row that was given HANDLES_NONE. */
extern bool handle_is_assigned(ItemPointer handle);

/* Stands in for the ctid of a row that was not written because its key is taken. */
extern void handle_set_duplicate(ItemPointer handle);
extern bool handle_is_duplicate(ItemPointer handle);

#endif
