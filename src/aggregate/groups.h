/*
 * groups.h
 *	  Sorts the rows of batches into groups.
 *
 * Keys are compared by their bytes. The node above merges the groups that SQL calls equal.
 */
#ifndef WIDECOL_GROUPS_H
#define WIDECOL_GROUPS_H

#include "nodes/pg_list.h"

#include "aggregate/transition.h"

/* A group is an array of its keys and then its aggregates' states. */
typedef NullableDatum *GroupRow;

typedef struct Groups Groups;

/* Neighbors in a batch that belong to one group. It begins where the one before ends. */
typedef struct Streak
{
	GroupRow group;
	int end;
} Streak;

/* "keys" are expressions. The groups live in "context", which is reset along with them. */
extern Groups *groups_create(List *keys, const Transition *transitions, int ntransitions,
							 MemoryContext context);
extern void groups_reset(Groups *groups);

/* Takes a vector for each key, and adds the groups that are new. Returns how many streaks. */
extern int groups_assign(Groups *groups, const Vector *keys, int nrows, Streak *streaks);

/* In the order in which they were added. */
extern List *groups_list(const Groups *groups);

#endif
