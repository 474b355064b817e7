/*
 * execute.h
 *	  Runs a planned scan.
 */
#ifndef WIDECOL_EXECUTE_H
#define WIDECOL_EXECUTE_H

#include "nodes/plannodes.h"

extern Node *execute_create_state(CustomScan *scan);

#endif
