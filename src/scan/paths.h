/*
 * paths.h
 *	  The ways to scan a widecol table that the planner may choose from.
 */
#ifndef WIDECOL_PATHS_H
#define WIDECOL_PATHS_H

#include "scan/subject.h"

/* Discards the paths that core has made for the table, and adds ours. */
extern void paths_replace(const ScanSubject *subject, const RangeTblEntry *rte);

#endif
