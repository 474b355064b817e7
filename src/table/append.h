/*
 * append.h
 *	  Holds a range's append lock from the check for conflicts until the entries are in its log.
 */
#ifndef WIDECOL_APPEND_H
#define WIDECOL_APPEND_H

#include "table/table.h"

typedef struct Append
{
	WideTable *table;
	int range;
	Tree tree;
	Manifest manifest;
} Append;

/* Locks the range of a position, once its log has room. */
extern void append_begin(Append *append, WideTable *table, const Position *position);

/* Both unlock it. */
extern void append_finish(Append *append, const Entry *entries, int nentries);
extern void append_cancel(Append *append);

#endif
