/*
 * rewrite.h
 *	  Merges log segments or runs into one run, leaving out what no snapshot needs.
 */
#ifndef WIDECOL_REWRITE_H
#define WIDECOL_REWRITE_H

#include "lsm/deletions.h"

/* How one process goes about flushing and compacting. */
typedef struct Upkeep
{
	/* Every snapshot sees what committed before this. */
	TransactionId horizon;

	/* Leaves plain inserts their transaction ids, since freezing cancels queries on a standby. */
	bool spare_inserts;

	/* False inside a user's transaction, which may yet roll back a DROP COLUMN. */
	bool discard_dropped_columns;

	/* This work interrupts a compaction of the same process, and so may only flush. */
	bool within_compaction;

	/* If set, called now and then during long work. False abandons the work. */
	bool (*poll)(struct Upkeep *upkeep, const Tree *tree, Output output);

	/* If set, is asked about each entry of an index, in which nothing hides anything else. */
	bool (*keep)(const Entry *entry, void *argument);
	void *keep_argument;

	int flushes;
	int compactions;
} Upkeep;

typedef struct Rewritten
{
	Run run;
	TransactionId conflict_xid; /* the newest transaction whose entries were frozen */
} Rewritten;

/*
 * "inputs" lists sources that follow each other in age. With "oldest", the tree has none older.
 * If they have the tree's range tombstones, "purge" says which to carry out. The caller holds the
 * output's lock. False if abandoned.
 */
extern bool rewrite_sources(const Tree *tree, const Manifest *inputs, bool oldest,
							const Purge *purge, Output output, Upkeep *upkeep, Rewritten *result);

#endif
