/*
 * copy.h
 *	  Copies a table into a new file, which may have another key.
 */
#ifndef WIDECOL_COPY_H
#define WIDECOL_COPY_H

#include "utils/relcache.h"

typedef struct CopyTotals
{
	double copied;
	double dropped;
	double recently_dead; /* copied for the sake of older snapshots */
} CopyTotals;

/* The caller has both tables to itself. Versions keep their writers, or are frozen. */
extern CopyTotals table_copy_versions(Relation source, Relation target, TransactionId horizon);

#endif
