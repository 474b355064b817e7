/*
 * pruning.h
 *	  Decides which of a scan's clauses find its rows, and which are left to filter them.
 */
#ifndef WIDECOL_PRUNING_H
#define WIDECOL_PRUNING_H

#include "scan/conditions.h"

typedef struct Pruning
{
	List *conditions; /* those that have a use */
	List *seeks;      /* the RestrictInfos behind the choices and bounds */
	List *filter;     /* the RestrictInfos that each row must still pass */

	/* The leading key columns whose values are listed: none, or at least the partition key. */
	int nchosen;
	bool is_fixed[MAX_KEY_COLUMNS]; /* has one value at most */

	/* Estimates of how many combinations the listed values make. */
	double npartitions;
	double nslices;

	/* In how many ranges each slice is looked for. More than one only in a local index. */
	double fanout;
} Pruning;

/* How many columns are chosen, and which are fixed, does not depend on the clauses' order. */
extern Pruning pruning_from_clauses(const ScanSubject *subject, List *clauses);

extern bool pruning_is_one_partition(const Pruning *pruning, const KeyLayout *layout);

#endif
