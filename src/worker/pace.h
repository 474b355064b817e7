/*
 * pace.h
 *	  Slows a compaction while other processes want the processor.
 */
#ifndef WIDECOL_PACE_H
#define WIDECOL_PACE_H

#include "lsm/tree.h"

/* Call every few milliseconds. It may sleep, until the latch is set. */
extern void pace_compaction(const Tree *tree);

#endif
