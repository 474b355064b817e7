/*
 * sample_scan.h
 *	  Reads the rows that a TABLESAMPLE method picks.
 */
#ifndef WIDECOL_SAMPLE_SCAN_H
#define WIDECOL_SAMPLE_SCAN_H

#include "nodes/execnodes.h"

typedef struct Sample Sample;

/* Reads the table once, to count its rows. The result lives under CurrentMemoryContext. */
extern Sample *sample_begin(SampleScanState *node, Snapshot snapshot);
extern void sample_end(Sample *sample);
extern void sample_restart(Sample *sample);

extern bool sample_next_block(Sample *sample, SampleScanState *node);
extern bool sample_next_row(Sample *sample, SampleScanState *node, TupleTableSlot *slot);

#endif
