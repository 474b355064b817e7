/*
 * board.c
 *	  What backends, workers and the launcher share.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/shmem.h"
#include "utils/timestamp.h"

#include "worker/board.h"

Board *board;

static Size
board_size(void)
{
	return offsetof(Board, barred) + MaxBackends * sizeof(Oid);
}

static void
board_attach(void)
{
	bool found;

	board = ShmemInitStruct("widecol workers", board_size(), &found);
	if (!found)
	{
		memset(board, 0, board_size());
		board->tranche = LWLockNewTrancheId();
		LWLockInitialize(&board->lock, board->tranche);
	}
	LWLockRegisterTranche(board->tranche, "WidecolWorkers");
}

const SharedArea board_area = {board_size, board_attach};

void
board_trim(void)
{
	while (board->nrequests > 0 && board->requests[board->nrequests - 1].state == REQUEST_FREE)
		board->nrequests--;
}

Request *
board_submit(const Task *task, Latch *waiter)
{
	WorkerSlot *slot = &board->workers[task->worker];
	Request *place = NULL;

	if (!slot->available || board_is_barred(task->database))
		return NULL;

	board_trim();
	foreach_request(request)
	{
		if (request->state == REQUEST_FREE && place == NULL)
			place = request;
		else if (request->state == REQUEST_QUEUED && waiter == NULL &&
				 memcmp(&request->task, task, sizeof(Task)) == 0)
			return request;
	}
	if (place == NULL && board->nrequests == MAX_REQUESTS)
		return NULL;
	if (place == NULL)
		place = &board->requests[board->nrequests++];

	*place = (Request) {REQUEST_QUEUED, *task, waiter, .ready_at = GetCurrentTimestamp()};
	if (slot->latch != NULL)
		SetLatch(slot->latch);
	return place;
}

void
board_finish(Request *request, RequestState outcome)
{
	request->state = request->waiter ? outcome : REQUEST_FREE;
	if (request->waiter != NULL)
		SetLatch(request->waiter);
}

void
board_set_available(int worker, bool available)
{
	WorkerSlot *slot = &board->workers[worker];

	slot->available = available;
	if (available)
		return;

	foreach_request(request)
	{
		if (request->state == REQUEST_QUEUED && request->task.worker == worker)
			board_finish(request, REQUEST_DECLINED);
	}
	if (slot->latch != NULL)
	{
		slot->must_leave = true;
		SetLatch(slot->latch);
	}
}

bool
board_is_barred(Oid database)
{
	for (int i = 0; i < MaxBackends; i++)
		if (board->barred[i] == database)
			return true;
	return false;
}

void
board_decline_database(Oid database)
{
	foreach_request(request)
	{
		if (request->state == REQUEST_QUEUED && request->task.database == database)
			board_finish(request, REQUEST_DECLINED);
	}
}
