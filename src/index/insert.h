/*
 * insert.h
 *	  Adds a row's entry to a secondary index, and keeps a unique one unique.
 */
#ifndef WIDECOL_INDEX_INSERT_H
#define WIDECOL_INDEX_INSERT_H

#include "access/genam.h"

/* As aminsert. The row is already in the table. */
extern bool secondary_insert(Relation index, Datum *values, bool *nulls, ItemPointer handle,
							 Relation table, IndexUniqueCheck check, struct IndexInfo *info);

#endif
