/*
 * log_sweep.h
 *	  Reads a log of nothing but inserts as it is stored, for a scan that needs no order.
 *
 * The log's batches are by column already, and are read many times faster than a memtable's nodes.
 * Inserts hide nothing, so they need not be merged with the runs.
 */
#ifndef WIDECOL_LOG_SWEEP_H
#define WIDECOL_LOG_SWEEP_H

#include "lsm/manifest.h"
#include "lsm/selection.h"
#include "mvcc/visibility.h"

typedef struct LogSweep LogSweep;

/* Whether the log has only inserts, and enough of them to matter. */
extern bool log_sweep_suits(const Manifest *manifest);

/*
 * Copies the log into CurrentMemoryContext and judges its entries, so that nothing can go stale
 * afterwards. NULL if it is stale already, or its batches are too small.
 */
extern LogSweep *log_sweep_begin(const Tree *tree, const Manifest *manifest, Viewpoint *viewpoint);

/* The next batch's rows that are seen and below "end", if given, in CurrentMemoryContext. */
extern bool log_sweep_next(LogSweep *sweep, const ColumnSet *columns, const KeyCut *end,
						   Selection *seen);

#endif
