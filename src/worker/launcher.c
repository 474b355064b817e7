/*
 * launcher.c
 *	  The process that keeps the workers running.
 */
#include "postgres.h"

#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "storage/sinval.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "base/pause.h"
#include "worker/board.h"
#include "worker/idle.h"
#include "worker/launcher.h"

#define RESTART_MS 100
#define RETRY_SLOT_MS 1000

typedef struct Child
{
	BackgroundWorkerHandle *handle;
	TimestampTz next_start;
	bool lacked_slot;
} Child;

static Child children[MAX_WORKERS];

PGDLLEXPORT void widecol_launcher_main(Datum argument);

static BackgroundWorker
describe_process(const char *type, const char *function)
{
	BackgroundWorker process = {.bgw_flags =
									BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
								.bgw_start_time = BgWorkerStart_RecoveryFinished,
								.bgw_library_name = "widecol"};

	strlcpy(process.bgw_name, type, BGW_MAXLEN);
	strlcpy(process.bgw_type, type, BGW_MAXLEN);
	strlcpy(process.bgw_function_name, function, BGW_MAXLEN);
	return process;
}

void
launcher_register(void)
{
	BackgroundWorker launcher = describe_process("widecol launcher", "widecol_launcher_main");

	/* pg_upgrade moves files under a running server. */
	if (IsBinaryUpgrade)
		return;
	launcher.bgw_restart_time = 1;
	RegisterBackgroundWorker(&launcher);
}

static void
set_available(int worker, bool available)
{
	board_lock();
	board_set_available(worker, available);
	board_unlock();
}

static void
start_worker(int worker, TimestampTz now)
{
	BackgroundWorker process = describe_process("widecol worker", "widecol_worker_main");
	Child *child = &children[worker];
	bool started;

	snprintf(process.bgw_name, BGW_MAXLEN, "widecol worker %d", worker);
	process.bgw_restart_time = BGW_NEVER_RESTART;
	process.bgw_main_arg = Int32GetDatum(worker);
	process.bgw_notify_pid = MyProcPid;

	board_lock();
	board->workers[worker].left_on_purpose = false;
	started = RegisterDynamicBackgroundWorker(&process, &child->handle);
	board_set_available(worker, started);
	board_unlock();

	if (!started && !child->lacked_slot)
		ereport(WARNING, (errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED),
						  errmsg("out of background worker slots for widecol worker %d", worker),
						  errdetail("Until it starts, sessions flush and compact its ranges."),
						  errhint("Raise max_worker_processes, or lower widecol.workers.")));
	child->lacked_slot = !started;
	child->next_start = TimestampTzPlusMilliseconds(now, started ? RESTART_MS : RETRY_SLOT_MS);
}

/* Returns whether the worker is wanted but not running. */
static bool
tend_worker(int worker, TimestampTz now)
{
	Child *child = &children[worker];
	pid_t pid;

	if (child->handle != NULL && GetBackgroundWorkerPid(child->handle, &pid) == BGWH_STOPPED)
	{
		pfree(child->handle);
		child->handle = NULL;
	}

	if (worker >= setting_workers)
	{
		if (board->workers[worker].available)
			set_available(worker, false);
		return false;
	}
	if (child->handle == NULL &&
		(board->workers[worker].left_on_purpose || now >= child->next_start))
		start_worker(worker, now);
	return child->handle == NULL;
}

/* The next launcher would not hear of these workers' exits, so they go with this one. */
static void
dismiss_workers(int code, Datum argument)
{
	for (int worker = 0; worker < MAX_WORKERS; worker++)
		set_available(worker, false);
}

void
widecol_launcher_main(Datum argument)
{
	pqsignal(SIGHUP, SignalHandlerForConfigReload);
	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();
	before_shmem_exit(dismiss_workers, 0);
	BackgroundWorkerInitializeConnection(NULL, NULL, 0);

	for (;;)
	{
		TimestampTz now = GetCurrentTimestamp();
		bool any_missing = false;
		long wait_ms;

		if (catchupInterruptPending)
			ProcessCatchupInterrupt();
		if (ConfigReloadPending)
		{
			ConfigReloadPending = false;
			ProcessConfigFile(PGC_SIGHUP);
		}

		MemoryContextSwitchTo(TopMemoryContext);
		for (int worker = 0; worker < MAX_WORKERS; worker++)
			any_missing |= tend_worker(worker, now);
		wait_ms = idle_tend(now);
		pause_for(any_missing ? RESTART_MS : wait_ms);
	}
}
