/*
 * activity.h
 *	  Counts the reads of each range since the server started.
 */
#ifndef WIDECOL_ACTIVITY_H
#define WIDECOL_ACTIVITY_H

#include "base/shmem.h"
#include "lsm/tree.h"

extern const SharedArea activity_area;

extern void activity_count_read(const Tree *tree);
extern uint64 activity_reads(const Tree *tree);

#endif
