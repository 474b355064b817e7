/*
 * worker.c
 *	  A worker process: flushes and compacts the ranges that it owns, one request at a time.
 *
 * An error ends the process. Its request goes back on the board, and the launcher starts another.
 */
#include "postgres.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "access/relation.h"
#include "access/xact.h"
#include "pgstat.h"
#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "storage/sinval.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/compat.h"
#include "base/pause.h"
#include "worker/pace.h"
#include "worker/schedule.h"

#define POLL_MS 2

/* Enough for the flush of a memtable of the default size. */
#define KEPT_MEMORY_BYTES (16 * 1024 * 1024)

PGDLLEXPORT void widecol_worker_main(Datum argument);

static bool poll_during_work(Upkeep *upkeep, const Tree *tree, Output output);

/* False if someone has, or is waiting for, a lock that ours would be in the way of. */
static bool
run_request(const Request *request, Upkeep *upkeep)
{
	Oid relation_id = request->task.relation;
	Relation relation;
	bool finished = true;

	if (!ConditionalLockRelationOid(relation_id, AccessShareLock))
		return false;

	relation = try_relation_open(relation_id, NoLock);
	if (relation != NULL)
	{
		/* A new file may be a heap's or a btree's, and in any case is not what was asked about. */
		Ring *ring =
			locator_number(relation->rd_locator) == request->task.file ? ring_read(relation) : NULL;

		if (ring != NULL)
		{
			finished = task_run(&request->task, relation, ring, upkeep);
			pfree(ring);
		}
		relation_close(relation, NoLock);
	}
	UnlockRelationOid(relation_id, AccessShareLock);
	return finished;
}

static Upkeep
worker_upkeep(bool within_compaction)
{
	return (Upkeep) {.discard_dropped_columns = true,
					 .within_compaction = within_compaction,
					 .poll = poll_during_work};
}

/* LockHasWaiters cannot be asked about a fast-path lock, but a second lock would have to queue. */
static bool
table_is_wanted(Relation relation)
{
	if (!ConditionalLockRelationOid(RelationGetRelid(relation), RowShareLock))
		return true;
	UnlockRelationOid(RelationGetRelid(relation), RowShareLock);
	return false;
}

static bool
poll_during_work(Upkeep *upkeep, const Tree *tree, Output output)
{
	static TimestampTz last_poll;
	Request *urgent;

	if (!TimestampDifferenceExceeds(last_poll, GetCurrentTimestamp(), POLL_MS))
		return true;

	if (output == OUTPUT_COMPACTION)
		pace_compaction(tree);

	/* Writers stall when their log is full, so a flush does not wait for a compaction. */
	urgent = output == OUTPUT_COMPACTION ? schedule_next_urgent() : NULL;
	if (urgent != NULL)
	{
		Upkeep inner = worker_upkeep(true);
		bool finished = run_request(urgent, &inner);

		schedule_report(urgent, finished, &inner);
	}
	last_poll = GetCurrentTimestamp();
	return !schedule_must_leave() && !table_is_wanted(tree->relation);
}

/* Like VACUUM, a worker reads no table by its snapshot, so others' horizons may pass it by. */
static void
begin_transaction(void)
{
	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	LWLockAcquire(ProcArrayLock, LW_EXCLUSIVE);
	MyProc->statusFlags |= PROC_IN_VACUUM;
	ProcGlobal->statusFlags[MyProc->pgxactoff] = MyProc->statusFlags;
	LWLockRelease(ProcArrayLock);
	PushActiveSnapshot(GetTransactionSnapshot());
}

static void
serve(Request *request)
{
	Upkeep upkeep = worker_upkeep(false);
	bool finished;

	begin_transaction();
	pgstat_report_activity(STATE_RUNNING,
						   psprintf("widecol: %s table with OID %u", goal_name(request->task.goal),
									request->task.relation));
	finished = run_request(request, &upkeep);
	PopActiveSnapshot();
	CommitTransactionCommand();
	schedule_report(request, finished, &upkeep);
	pgstat_report_activity(STATE_IDLE, NULL);
	pgstat_report_stat(false);
}

static void
override_settings(void)
{
	SetConfigOption("default_transaction_isolation", "read committed", PGC_SUSET, PGC_S_OVERRIDE);

	/* A compaction that is longer than this would never finish. Not every version has it. */
	if (GetConfigOption("transaction_timeout", true, false) != NULL)
		SetConfigOption("transaction_timeout", "0", PGC_SUSET, PGC_S_OVERRIDE);

	/* A backend that waits for us may hold a catalog lock, and no one detects that deadlock. */
	SetConfigOption("lock_timeout", "30s", PGC_SUSET, PGC_S_OVERRIDE);
}

/* Otherwise each flush faults in the memory that the last one gave back. */
static void
keep_freed_memory(void)
{
#ifdef __GLIBC__
	mallopt(M_TRIM_THRESHOLD, KEPT_MEMORY_BYTES);
	mallopt(M_MMAP_THRESHOLD, KEPT_MEMORY_BYTES);
#endif
}

void
widecol_worker_main(Datum argument)
{
	Oid database;

	pqsignal(SIGHUP, SignalHandlerForConfigReload);
	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();

	if (!schedule_enter(DatumGetInt32(argument), &database))
		return;
	override_settings();
	keep_freed_memory();
	BackgroundWorkerInitializeConnectionByOid(database, InvalidOid, BGWORKER_BYPASS_ALLOWCONN);
	schedule_connected();
	pgstat_report_appname(MyBgworkerEntry->bgw_name);
	pgstat_report_activity(STATE_IDLE, NULL);

	for (;;)
	{
		Assignment assignment;

		CHECK_FOR_INTERRUPTS();
		if (catchupInterruptPending)
			ProcessCatchupInterrupt();
		if (ConfigReloadPending)
		{
			ConfigReloadPending = false;
			ProcessConfigFile(PGC_SIGHUP);
		}

		assignment = schedule_next();
		if (assignment.leave)
			return;
		if (assignment.request != NULL)
			serve(assignment.request);
		else
			pause_for(assignment.wait_ms);
	}
}
