/*
 * schedule.c
 *	  A worker's side of the board.
 *
 * A process cannot change its database. So a worker stays where it is while no other database
 * needs it, and otherwise exits for the launcher to start it again.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "utils/timestamp.h"

#include "worker/schedule.h"

/* How long another database waits for a worker that has more to do where it is. */
#define TURN_MS 250

/* How long a backend there waits for a compaction here, before it does its own flushing. */
#define PATIENCE_MS 1000

#define RETRY_MS 1000
#define MAX_FAILURES 3

static int my_number;
static WorkerSlot *my_slot;
static bool connected;
static bool served_any;

static bool
is_mine(const Request *request, RequestState state)
{
	return request->state == state && request->task.worker == my_number;
}

/* A waiter does the work itself, and sees the error if there is one. */
static void
give_back(Request *request)
{
	if (request->waiter != NULL || request->failures >= MAX_FAILURES ||
		board_is_barred(request->task.database))
		board_finish(request, REQUEST_DECLINED);
	else
	{
		request->state = REQUEST_QUEUED;
		request->ready_at = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), RETRY_MS);
	}
}

static void
leave_slot(int code, Datum argument)
{
	board_lock();
	foreach_request(request)
	{
		if (!is_mine(request, REQUEST_RUNNING))
			continue;
		request->failures++;
		give_back(request);
	}
	if (!connected)
		board_decline_database(my_slot->database);
	my_slot->pid = 0;
	my_slot->latch = NULL;
	my_slot->database = InvalidOid;
	my_slot->activity = NULL;
	my_slot->left_on_purpose = code == 0;
	board_unlock();
}

/* Flushes go ahead of the rest, but not for ever. */
static TimestampTz
turn_of(const Request *request)
{
	return TimestampTzPlusMilliseconds(request->ready_at,
									   request->task.goal == GOAL_MAKE_ROOM ? 0 : TURN_MS);
}

static bool
goes_before(const Request *request, const Request *other)
{
	return other == NULL || turn_of(request) < turn_of(other);
}

typedef struct Survey
{
	Request *here;      /* the best that is ready in this database */
	Request *elsewhere; /* the oldest that is ready in another */
	bool any_later;
} Survey;

static Survey
survey_requests(TimestampTz now)
{
	Survey survey = {0};

	foreach_request(request)
	{
		bool here = request->task.database == my_slot->database;

		if (!is_mine(request, REQUEST_QUEUED))
			continue;
		if (request->ready_at > now)
			survey.any_later = true;
		else if (here && goes_before(request, survey.here))
			survey.here = request;
		else if (!here && (!survey.elsewhere || request->ready_at < survey.elsewhere->ready_at))
			survey.elsewhere = request;
	}
	return survey;
}

bool
schedule_enter(int worker, Oid *database)
{
	bool vacant;

	my_number = worker;
	my_slot = &board->workers[worker];

	board_lock();
	vacant = my_slot->pid == 0;
	if (vacant)
	{
		const Request *first = survey_requests(GetCurrentTimestamp()).elsewhere;

		before_shmem_exit(leave_slot, 0);
		my_slot->pid = MyProcPid;
		my_slot->latch = MyLatch;
		my_slot->must_leave = !my_slot->available;
		*database = my_slot->database = first ? first->task.database : InvalidOid;
	}
	board_unlock();
	return vacant;
}

void
schedule_connected(void)
{
	connected = true;
}

static Request *
start(Request *request)
{
	request->state = REQUEST_RUNNING;
	served_any = true;
	return request;
}

Assignment
schedule_next(void)
{
	Assignment assignment = {0};
	TimestampTz now;
	Survey survey;

	board_lock();
	now = GetCurrentTimestamp();
	survey = survey_requests(now);
	assignment.leave = my_slot->must_leave;
	if (survey.elsewhere != NULL)
		assignment.leave |=
			survey.here == NULL ||
			(served_any && TimestampDifferenceExceeds(survey.elsewhere->ready_at, now, TURN_MS));
	if (!assignment.leave && survey.here != NULL)
		assignment.request = start(survey.here);
	assignment.wait_ms = survey.any_later ? RETRY_MS / 4 : -1;
	my_slot->activity = assignment.request ? goal_name(assignment.request->task.goal) : NULL;
	board_unlock();
	return assignment;
}

Request *
schedule_next_urgent(void)
{
	Request *urgent = NULL;
	TimestampTz now;

	board_lock();
	now = GetCurrentTimestamp();
	foreach_request(request)
	{
		if (!is_mine(request, REQUEST_QUEUED) || request->task.goal != GOAL_MAKE_ROOM ||
			request->ready_at > now)
			continue;
		if (request->task.database == my_slot->database)
			urgent = goes_before(request, urgent) ? request : urgent;
		else if (request->waiter && TimestampDifferenceExceeds(request->ready_at, now, PATIENCE_MS))
			board_finish(request, REQUEST_DECLINED);
	}
	if (urgent != NULL)
		start(urgent);
	board_unlock();
	return urgent;
}

bool
schedule_must_leave(void)
{
	return my_slot->must_leave;
}

void
schedule_report(Request *request, bool finished, const Upkeep *upkeep)
{
	Task follow_up = request->task;

	board_lock();
	my_slot->flushes += upkeep->flushes;
	my_slot->compactions += upkeep->compactions;
	if (finished)
		board_finish(request, REQUEST_DONE);
	else
		give_back(request);

	if (follow_up.goal == GOAL_MAKE_ROOM && upkeep->flushes > 0)
	{
		follow_up.goal = GOAL_CATCH_UP;
		board_submit(&follow_up, NULL);
	}
	board_unlock();
}
