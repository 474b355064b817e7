/*
 * compare.h
 *	  Finds the rows in which a view differs from its query.
 */
#ifndef WIDECOL_COMPARE_H
#define WIDECOL_COMPARE_H

#include "executor/tuptable.h"
#include "utils/relcache.h"
#include "utils/snapshot.h"

typedef enum ViewDifference
{
	VIEW_ROW_MISSING,
	VIEW_ROW_WRONG,
	VIEW_ROW_EXTRA
} ViewDifference;

typedef void (*DifferenceVisitor)(Relation view, ViewDifference difference, TupleTableSlot *row,
								  void *argument);

/* The snapshot must be registered or active. "visit" may be NULL. Returns how many there are. */
extern uint64 view_compare(Relation view, Relation base, Snapshot snapshot, DifferenceVisitor visit,
						   void *argument);

#endif
