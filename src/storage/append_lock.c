/*
 * append_lock.c
 *	  The lock on a range under which writers check for conflicts and append to its log.
 *
 * It is mostly held for a few microseconds. A heavyweight lock would put each waiter to sleep, and
 * then leave the range idle until the first had woken. An LWLock would hold off cancels, although
 * a holder may have a whole partition to read.
 */
#include "postgres.h"

#include "access/xact.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "port/atomics.h"
#include "storage/condition_variable.h"
#include "storage/shmem.h"

#include "base/compat.h"
#include "storage/append_lock.h"

#define LOCKS 4096

/* About as long as the append of one row. */
#define SPINS 400

/* A waiter that is cancelled just as it is woken does not pass the signal on. */
#define LONGEST_SLEEP_MS 10

typedef struct AppendLock
{
	pg_atomic_flag taken;
	ConditionVariable released;
	uint64 space[APPEND_LOCK_SPACE_BYTES / sizeof(uint64)];
} AppendLock;

typedef union PaddedAppendLock
{
	AppendLock lock;
	char padding[PG_CACHE_LINE_SIZE];
} PaddedAppendLock;

static PaddedAppendLock *locks;
static AppendLock *held;

static Size
locks_size(void)
{
	return LOCKS * sizeof(PaddedAppendLock);
}

static void
locks_attach(void)
{
	bool found;

	locks = ShmemInitStruct("widecol append locks", locks_size(), &found);
	for (int i = 0; i < LOCKS && !found; i++)
	{
		memset(&locks[i], 0, sizeof(PaddedAppendLock));
		pg_atomic_init_flag(&locks[i].lock.taken);
		ConditionVariableInit(&locks[i].lock.released);
	}
}

const SharedArea append_lock_area = {locks_size, locks_attach};

static bool
try_to_take(AppendLock *lock)
{
	if (pg_atomic_test_set_flag(&lock->taken))
		held = lock;
	return held != NULL;
}

static pg_noinline void
wait_to_take(AppendLock *lock)
{
	for (int spin = 0; spin < SPINS; spin++)
	{
		SPIN_DELAY();
		if (pg_atomic_unlocked_test_flag(&lock->taken) && try_to_take(lock))
			return;
	}
	ConditionVariablePrepareToSleep(&lock->released);
	while (!try_to_take(lock))
		ConditionVariableTimedSleep(&lock->released, LONGEST_SLEEP_MS, PG_WAIT_EXTENSION);
	ConditionVariableCancelSleep();
}

void
append_lock_acquire(Relation relation, BlockNumber manifest_block)
{
	uint32 table = murmurhash32(hash_combine(MyDatabaseId, RelationGetRelid(relation)));
	AppendLock *lock = &locks[(table + manifest_block) % LOCKS].lock;

	if (held != NULL)
		elog(ERROR, "a widecol append lock is already held");
	if (!try_to_take(lock))
		wait_to_take(lock);
}

void
append_lock_release(void)
{
	AppendLock *lock = held;

	held = NULL;
	pg_atomic_clear_flag(&lock->taken);
	ConditionVariableSignal(&lock->released);
}

void *
append_lock_space(void)
{
	return held->space;
}

static void
end_transaction(XactEvent event, void *argument)
{
	Assert(held == NULL || event == XACT_EVENT_ABORT || event == XACT_EVENT_PARALLEL_ABORT);
	if (held != NULL)
		append_lock_release();
}

static void
end_subtransaction(SubXactEvent event, SubTransactionId id, SubTransactionId parent, void *argument)
{
	if (held != NULL && event == SUBXACT_EVENT_ABORT_SUB)
		append_lock_release();
}

void
append_lock_init(void)
{
	RegisterXactCallback(end_transaction, NULL);
	RegisterSubXactCallback(end_subtransaction, NULL);
}
