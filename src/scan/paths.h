/*
 * paths.h
 *	  The ways to scan a widecol table that the planner may choose from.
 */
#ifndef WIDECOL_PATHS_H
#define WIDECOL_PATHS_H

#include "scan/subject.h"

/* Discards the paths that core has made for the table, and adds ours. */
extern void paths_replace(const ScanSubject *subject, const RangeTblEntry *rte);

/* A path for a node that takes batches of "target" (scan/batches.h). NULL if there can be none. */
extern Path *paths_make_batch_source(const ScanSubject *subject, PathTarget *target, bool parallel,
									 bool by_row);

#endif
