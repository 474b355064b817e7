/*
 * execute.h
 *	  Runs a planned scan.
 */
#ifndef WIDECOL_EXECUTE_H
#define WIDECOL_EXECUTE_H

#include "executor/execdesc.h"
#include "nodes/plannodes.h"

extern Node *execute_create_state(CustomScan *scan);

/* Lets the scans of a plain DELETE, which has been started, delete whole slices themselves. */
extern void execute_consider_deleting(const QueryDesc *query);

#endif
