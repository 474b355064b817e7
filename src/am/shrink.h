/*
 * shrink.h
 *	  Gives a file's free pages back to the file system.
 */
#ifndef WIDECOL_SHRINK_H
#define WIDECOL_SHRINK_H

#include "ring/ring.h"

/* Of a table or a secondary index. */
extern void shrink_file(Relation relation, const Ring *ring);

/* An index that was built as a secondary one, and then made primary, has no use for its trees. */
extern void shrink_primary_index(Relation index);

#endif
