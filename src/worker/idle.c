/*
 * idle.c
 *	  Has the memtables flushed that are no longer being written.
 *
 * Runs are smaller and read faster, and the pool is left to the tables that need it.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "lsm/memtable_pool.h"
#include "worker/board.h"
#include "worker/idle.h"

#define ROUNDS_PER_DELAY 6
#define LEAST_ROUND_MS 10

/* What no worker has flushed by then is of a table that was dropped, or is out of their reach. */
#define ROUNDS_BEFORE_DISCARD (4 * ROUNDS_PER_DELAY)

/* The rest of the board is kept for backends. */
#define MOST_REQUESTS (MAX_REQUESTS / 4 * 3)

static void
ask_for_flush(const StreamName *tag, Oid relation_id)
{
	Task task = {locator_database(tag->file), relation_id, locator_number(tag->file), GOAL_FLUSH,
				 .nworkers = setting_workers};

	board_lock();
	board_trim();
	for (; task.worker < task.nworkers && board->nrequests < MOST_REQUESTS; task.worker++)
		board_submit(&task, NULL);
	board_unlock();
}

static void
tend_memtable(const StreamName *tag, Oid relation_id, int rounds)
{
	bool is_temporary = tag->backend != INVALID_PROC_NUMBER;

	if (rounds >= ROUNDS_BEFORE_DISCARD)
		pool_discard(tag);
	else if (rounds >= ROUNDS_PER_DELAY && !is_temporary)
		ask_for_flush(tag, relation_id);
}

long
idle_tend(TimestampTz now)
{
	static TimestampTz last_round;
	int round_ms = Max(setting_idle_flush_delay_ms / ROUNDS_PER_DELAY, LEAST_ROUND_MS);

	if (setting_idle_flush_delay_ms == 0)
		return -1;
	if (now < last_round || TimestampDifferenceExceeds(last_round, now, round_ms))
	{
		last_round = now;
		pool_visit(tend_memtable);
	}
	return TimestampDifferenceMilliseconds(now, TimestampTzPlusMilliseconds(last_round, round_ms));
}
