/*
 * delegate.h
 *	  A backend's side of the board: has the owners flush and compact, or does so where none can.
 *
 * The caller holds none of the table's file locks.
 */
#ifndef WIDECOL_DELEGATE_H
#define WIDECOL_DELEGATE_H

#include "ring/task.h"

/* Asks a range's owner, without waiting. False if it cannot be asked. */
extern bool delegate_start(Relation relation, const Ring *ring, int range, Goal goal);

/* Returns once a range has reached the goal, as have the others of the same owner. */
extern void delegate_range(Relation relation, const Ring *ring, int range, Goal goal);

/* Returns once all ranges have. */
extern void delegate_all(Relation relation, const Ring *ring, Goal goal);

/* Keeps the workers out of a database, for as long as the caller needs it to itself. */
extern void workers_bar_database(Oid database);
extern void workers_lift_bar(void);

typedef struct WorkerStatus
{
	pid_t pid; /* or 0 */
	Oid database;
	const char *state;
	int backlog;
	uint64 flushes;
	uint64 compactions;
} WorkerStatus;

extern WorkerStatus worker_status(int worker);

#endif
