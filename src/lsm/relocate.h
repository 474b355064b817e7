/*
 * relocate.h
 *	  Moves runs' pages from the end of the file into gaps, so that the file can be truncated.
 */
#ifndef WIDECOL_RELOCATE_H
#define WIDECOL_RELOCATE_H

#include "lsm/rewrite.h"

/* Takes LOCK_COMPACT. False if the work was abandoned. */
extern bool relocate_runs(const Tree *tree, Upkeep *upkeep);

#endif
