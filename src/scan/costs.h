/*
 * costs.h
 *	  What a scan costs.
 */
#ifndef WIDECOL_COSTS_H
#define WIDECOL_COSTS_H

#include "scan/plan.h"
#include "scan/pruning.h"

/* What work on a row costs in a batch, against doing it by itself. */
#define BATCH_COST_SHARE 0.125

/* How many pages of a heap the rows that a scan reads would fill. */
extern double cost_heap_pages(const ScanSubject *subject, const Pruning *pruning);

/* Sets the rows and costs of a path whose target and parameterization are set. */
extern void cost_wide_scan(Path *path, const ScanSubject *subject, const Pruning *pruning,
						   const PathChoices *choices);

#endif
