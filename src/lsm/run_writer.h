/*
 * run_writer.h
 *	  Writes entries, given in order, as a run.
 */
#ifndef WIDECOL_RUN_WRITER_H
#define WIDECOL_RUN_WRITER_H

#include "lsm/manifest.h"

typedef struct RunWriter RunWriter;

/* The caller holds the output's lock. The writer lives under CurrentMemoryContext. */
extern RunWriter *run_writer_create(const Tree *tree, Output output, uint64 expected_length,
									uint64 max_partitions);

/* "continues" says that the entry before is of the same chain. */
extern void run_writer_add(RunWriter *writer, const Entry *entry, bool continues);

/* Takes back the entry that was just added. */
extern void run_writer_retract(RunWriter *writer);

/* Describes what was written, but for rows, garbage and xids. A run of no entries has no pages. */
extern Run run_writer_finish(RunWriter *writer);

#endif
