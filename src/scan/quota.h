/*
 * quota.h
 *	  Recognizes the queries that need only the first rows of each partition.
 */
#ifndef WIDECOL_QUOTA_H
#define WIDECOL_QUOTA_H

#include "scan/pruning.h"

typedef struct Quota
{
	List *terms; /* bigint expressions that add up to the rows needed; NIL if all are */
	bool backward;
} Quota;

/* The rest of the plan stays as it is, and picks its rows among those that the quota leaves. */
extern Quota quota_of_query(const ScanSubject *subject, const Pruning *pruning);

#endif
