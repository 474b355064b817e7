/*
 * relation_file.h
 *	  The callbacks that create, empty, move and measure a table's file.
 */
#ifndef WIDECOL_RELATION_FILE_H
#define WIDECOL_RELATION_FILE_H

#include "access/tableam.h"

#include "base/compat.h"

extern void relation_file_create(Relation relation, const RelFileLocator *file, char persistence,
								 TransactionId *frozen_xid, MultiXactId *min_multi);
extern void relation_file_truncate(Relation relation);
extern void relation_file_copy(Relation relation, const RelFileLocator *file);
extern void relation_file_estimate(Relation relation, int32 *widths, BlockNumber *pages,
								   double *rows, double *all_visible_fraction);

#endif
