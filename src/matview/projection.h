/*
 * projection.h
 *	  Computes the view's row for a row of its base, as the view's owner.
 */
#ifndef WIDECOL_PROJECTION_H
#define WIDECOL_PROJECTION_H

#include "executor/tuptable.h"

#include "matview/definition.h"

typedef struct Projection Projection;

/* It lives in CurrentMemoryContext, and holds on to neither relation. */
extern Projection *projection_create(Relation view, const ViewDefinition *definition,
									 TupleDesc base_descriptor);

/* NULL if the row is filtered out. The result may borrow from it, and lasts until the next call. */
extern TupleTableSlot *projection_apply(Projection *projection, TupleTableSlot *base_row);

/* Whether two rows of a view have the same bytes in one column, and in all. */
extern bool view_values_match(TupleTableSlot *first, TupleTableSlot *second, AttrNumber attnum);
extern bool view_rows_match(TupleTableSlot *first, TupleTableSlot *second);

#endif
