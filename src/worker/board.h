/*
 * board.h
 *	  What backends, workers and the launcher share: the workers' slots and the queue of requests.
 *
 * One lock guards it all. Only this folder looks inside.
 */
#ifndef WIDECOL_BOARD_H
#define WIDECOL_BOARD_H

#include "datatype/timestamp.h"
#include "storage/latch.h"
#include "storage/lwlock.h"

#include "base/settings.h"
#include "base/shmem.h"
#include "ring/task.h"

#define MAX_REQUESTS 1024

typedef enum RequestState
{
	REQUEST_FREE,
	REQUEST_QUEUED,
	REQUEST_RUNNING,
	REQUEST_DONE,    /* only for a waiter, who frees it */
	REQUEST_DECLINED /* likewise; the waiter does the work itself */
} RequestState;

typedef struct Request
{
	RequestState state;
	Task task;
	Latch *waiter; /* or NULL */
	int failures;
	TimestampTz ready_at;
} Request;

typedef struct WorkerSlot
{
	/* The launcher has a process for this slot, or is starting one. */
	bool available;

	/* Of the current process, if any. It keeps one database for life. */
	pid_t pid;
	Latch *latch;
	Oid database;
	bool must_leave;
	const char *activity;

	bool left_on_purpose;
	uint64 flushes;
	uint64 compactions;
} WorkerSlot;

typedef struct Board
{
	LWLock lock;
	int tranche;
	WorkerSlot workers[MAX_WORKERS];
	int nrequests; /* those after this many are free */
	Request requests[MAX_REQUESTS];

	/* By backend: a database that it needs everyone out of. */
	Oid barred[FLEXIBLE_ARRAY_MEMBER];
} Board;

#define foreach_request(request)                                                                   \
	for (Request * (request) = board->requests; (request) < board->requests + board->nrequests;    \
		 (request)++)

extern const SharedArea board_area;
extern Board *board;

static inline void
board_lock(void)
{
	LWLockAcquire(&board->lock, LW_EXCLUSIVE);
}

static inline void
board_unlock(void)
{
	LWLockRelease(&board->lock);
}

/* The rest need the lock. */

/* Lowers "nrequests" as far as it can go. */
extern void board_trim(void);

/* NULL if the worker is not available, the database is barred, or the queue is full. */
extern Request *board_submit(const Task *task, Latch *waiter);

/* Ends a request as REQUEST_DONE or REQUEST_DECLINED. */
extern void board_finish(Request *request, RequestState outcome);

extern void board_set_available(int worker, bool available);
extern bool board_is_barred(Oid database);

/* Declines what is queued for a database that cannot be entered. */
extern void board_decline_database(Oid database);

#endif
