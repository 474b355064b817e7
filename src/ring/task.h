/*
 * task.h
 *	  Brings one worker's ranges of a table to a goal. Workers run this, and backends that must.
 */
#ifndef WIDECOL_TASK_H
#define WIDECOL_TASK_H

#include "lsm/rewrite.h"
#include "ring/ring.h"

typedef enum Goal
{
	GOAL_MAKE_ROOM, /* sealed log segments are flushed */
	GOAL_CATCH_UP,  /* and no compaction is due */
	GOAL_FLUSH,     /* and the open segment is flushed too */
	GOAL_FREEZE,    /* and what can be frozen is */
	GOAL_COMPACT,   /* the log is flushed, and the range is one run */
	GOAL_SHRINK     /* runs have left the end of the file */
} Goal;

typedef struct Task
{
	Oid database;
	Oid relation;
	Oid file;
	Goal goal;

	/* It covers the ranges that this worker owns when there are so many. */
	int worker;
	int nworkers;
} Task;

/* False if the work was abandoned. Sets the upkeep's horizon. */
extern bool task_run(const Task *task, Relation relation, const Ring *ring, Upkeep *upkeep);

extern const char *goal_name(Goal goal);

#endif
