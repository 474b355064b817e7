/*
 * counters.h
 *	  What a scan read and what it skipped, for EXPLAIN ANALYZE.
 */
#ifndef WIDECOL_COUNTERS_H
#define WIDECOL_COUNTERS_H

typedef struct ScanCounters
{
	int64 runs_read;
	int64 runs_skipped;    /* by Bloom filter or clustering bounds */
	int64 blocks_read;     /* row groups */
	int64 blocks_skipped;  /* by min/max */
	int64 columns_decoded; /* chunks of the table's own columns */
	int64 memtable_entries;
	int64 tombstones;
	int64 hidden_versions; /* replaced, deleted, aborted or too new for the snapshot */
} ScanCounters;

#endif
