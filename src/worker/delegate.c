/*
 * delegate.c
 *	  A backend's side of the board.
 *
 * The deadlock detector does not know that a backend waits for a worker. So a worker never waits
 * for a table lock: it declines the request, and the backend does the work itself.
 */
#include "postgres.h"

#include "storage/ipc.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "base/pause.h"
#include "worker/board.h"
#include "worker/delegate.h"

static bool
workers_can_reach(Relation relation)
{
	return !RelationUsesLocalBuffers(relation) &&
		   relation->rd_createSubid == InvalidSubTransactionId &&
		   relation->rd_firstRelfilelocatorSubid == InvalidSubTransactionId &&
		   !CheckRelationLockedByMe(relation, ExclusiveLock, true);
}

static Task
task_for(Relation relation, int worker, Goal goal)
{
	return (Task) {MyDatabaseId,
				   RelationGetRelid(relation),
				   locator_number(relation->rd_locator),
				   goal,
				   worker,
				   setting_workers};
}

static Request *
submit(Relation relation, const Task *task, Latch *waiter)
{
	Request *request;

	if (!workers_can_reach(relation))
		return NULL;
	board_lock();
	request = board_submit(task, waiter);
	board_unlock();
	return request;
}

bool
delegate_start(Relation relation, const Ring *ring, int range, Goal goal)
{
	Task task = task_for(relation, ring_owner(ring, range), goal);

	return submit(relation, &task, NULL) != NULL;
}

static void
stop_waiting(int code, Datum argument)
{
	board_lock();
	foreach_request(request)
	{
		if (request->waiter != MyLatch)
			continue;
		request->waiter = NULL;
		if (request->state != REQUEST_RUNNING)
			request->state = REQUEST_FREE;
	}
	board_unlock();
}

/* False if the worker declined. */
static bool
await(Request *request)
{
	for (;;)
	{
		RequestState state;

		board_lock();
		state = request->state;
		if (state == REQUEST_DONE || state == REQUEST_DECLINED)
			*request = (Request) {REQUEST_FREE};
		board_unlock();

		if (state == REQUEST_DONE || state == REQUEST_DECLINED)
			return state == REQUEST_DONE;
		pause_for(-1);
	}
}

static void
run_here(Relation relation, const Ring *ring, Task task)
{
	Upkeep upkeep = {0};

	/* No worker will follow the flush with the compactions that it makes due. */
	if (task.goal == GOAL_MAKE_ROOM)
		task.goal = GOAL_CATCH_UP;
	task_run(&task, relation, ring, &upkeep);
}

static void
run_tasks(Relation relation, const Ring *ring, const Task *tasks, int ntasks)
{
	Request *requests[MAX_WORKERS];

	PG_ENSURE_ERROR_CLEANUP(stop_waiting, 0);
	{
		for (int i = 0; i < ntasks; i++)
			requests[i] = submit(relation, &tasks[i], MyLatch);
		for (int i = 0; i < ntasks; i++)
			if (requests[i] == NULL || !await(requests[i]))
				run_here(relation, ring, tasks[i]);
	}
	PG_END_ENSURE_ERROR_CLEANUP(stop_waiting, 0);
}

void
delegate_range(Relation relation, const Ring *ring, int range, Goal goal)
{
	Task task = task_for(relation, ring_owner(ring, range), goal);

	run_tasks(relation, ring, &task, 1);
}

void
delegate_all(Relation relation, const Ring *ring, Goal goal)
{
	bool asked[MAX_WORKERS] = {0};
	Task tasks[MAX_WORKERS];
	int ntasks = 0;

	if (!ring_is_stored(ring))
		return;
	for (int range = 0; range < (int) ring->nranges; range++)
	{
		int owner = ring_owner(ring, range);

		if (!asked[owner])
			tasks[ntasks++] = task_for(relation, owner, goal);
		asked[owner] = true;
	}
	run_tasks(relation, ring, tasks, ntasks);
}

void
workers_bar_database(Oid database)
{
	board_lock();
	board->barred[MyProcNumber] = database;

	/* The caller may be about to wait for a backend that is waiting for a worker. */
	board_decline_database(database);
	for (WorkerSlot *slot = board->workers; slot < board->workers + MAX_WORKERS; slot++)
	{
		if (slot->latch == NULL || slot->database != database)
			continue;
		slot->must_leave = true;
		SetLatch(slot->latch);
	}
	board_unlock();
}

void
workers_lift_bar(void)
{
	/* This runs in error cleanup too, so it takes no lock. */
	board->barred[MyProcNumber] = InvalidOid;
}

WorkerStatus
worker_status(int worker)
{
	const WorkerSlot *slot = &board->workers[worker];
	WorkerStatus status;

	board_lock();
	status = (WorkerStatus) {.pid = slot->pid,
							 .database = slot->database,
							 .flushes = slot->flushes,
							 .compactions = slot->compactions};
	if (slot->pid != 0)
		status.state = slot->activity ? slot->activity : "idle";
	else
		status.state = slot->available ? "starting" : "stopped";
	foreach_request(request)
	{
		status.backlog += request->task.worker == worker &&
						  (request->state == REQUEST_QUEUED || request->state == REQUEST_RUNNING);
	}
	board_unlock();
	return status;
}
