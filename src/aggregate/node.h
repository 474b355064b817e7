/*
 * node.h
 *	  The plan node that works out partial aggregates from a scan's batches.
 */
#ifndef WIDECOL_AGGREGATE_NODE_H
#define WIDECOL_AGGREGATE_NODE_H

#include "nodes/extensible.h"

#define WIDE_AGGREGATE_NAME "WidecolAggregate"

extern const CustomScanMethods wide_aggregate_methods;

/*
 * The node returns keys, and then partial aggregates. This gives what its scan must return: the
 * keys, and then each aggregate's arguments and FILTER.
 */
extern List *aggregate_inputs(List *outputs);

#endif
