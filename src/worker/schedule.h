/*
 * schedule.h
 *	  A worker's side of the board: which database to enter, and which request to take next.
 */
#ifndef WIDECOL_SCHEDULE_H
#define WIDECOL_SCHEDULE_H

#include "worker/board.h"

typedef struct Assignment
{
	Request *request; /* to run now, or NULL */
	bool leave;       /* exit instead, for a successor to take over */
	long wait_ms;     /* otherwise, when to ask again; -1 for when woken */
} Assignment;

/* Takes the slot, and picks a database or none. False if the last process still has the slot. */
extern bool schedule_enter(int worker, Oid *database);
extern void schedule_connected(void);

extern Assignment schedule_next(void);

/* During a compaction: a flush that should not wait for it, or NULL. */
extern Request *schedule_next_urgent(void);
extern bool schedule_must_leave(void);

extern void schedule_report(Request *request, bool finished, const Upkeep *upkeep);

#endif
