/*
 * sorted_log.h
 *	  Sorts a whole log segment in private memory, for a flush that has no skip list to read.
 */
#ifndef WIDECOL_SORTED_LOG_H
#define WIDECOL_SORTED_LOG_H

#include "lsm/manifest.h"
#include "lsm/node.h"

/* Whether it takes no more than its share of maintenance_work_mem. */
extern bool sorted_log_fits(const LogSegment *segment);

/* The segment's entries, in order, in CurrentMemoryContext. The caller holds LOCK_FLUSH. */
extern MemtableNode **sorted_log_read(const Tree *tree, const LogSegment *segment);

#endif
