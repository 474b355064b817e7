/*
 * ordering.h
 *	  The order in which a scan returns its rows, in the planner's terms.
 */
#ifndef WIDECOL_ORDERING_H
#define WIDECOL_ORDERING_H

#include "scan/pruning.h"

/* Only as much of the order as the query has a use for. */
extern List *ordering_pathkeys(const ScanSubject *subject, const Pruning *pruning, bool backward);

/* Whether the rows of each partition come in an order that the query asks for. */
extern bool ordering_holds_in_partitions(const ScanSubject *subject, const Pruning *pruning,
										 bool backward, List *pathkeys);

#endif
