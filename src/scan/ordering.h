/*
 * ordering.h
 *	  The order in which a scan returns its rows, in the planner's terms.
 */
#ifndef WIDECOL_ORDERING_H
#define WIDECOL_ORDERING_H

#include "scan/pruning.h"

/* Only as much of the order as the query has a use for. */
extern List *ordering_pathkeys(const ScanSubject *subject, const Pruning *pruning, bool backward);

#endif
