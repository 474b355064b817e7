/*
 * visibility.c
 *	  Judges entries by the transactions that wrote them.
 */
#include "postgres.h"

#include "access/subtrans.h"
#include "access/transam.h"
#include "access/xact.h"
#include "storage/lwlock.h"
#include "storage/predicate.h"
#include "storage/procarray.h"
#include "utils/snapmgr.h"

#include "base/compat.h"
#include "mvcc/visibility.h"

WriterState
writer_state(TransactionId xid)
{
	if (!TransactionIdIsValid(xid))
		return WRITER_COMMITTED;
	if (TransactionIdIsCurrentTransactionId(xid))
		return WRITER_IS_US;

	/* In this order: a transaction is in the commit log before it leaves the process array. */
	if (TransactionIdIsInProgress(xid))
		return WRITER_RUNNING;
	return TransactionIdDidCommit(xid) ? WRITER_COMMITTED : WRITER_ABORTED;
}

bool
writer_is_seen_by_all(Relation relation, TransactionId xid)
{
	return !TransactionIdIsValid(xid) ||
		   GlobalVisTestIsRemovableXid(GlobalVisTestFor(relation), xid);
}

/* A serializable reader that misses a concurrent write must come before that writer. */
static void
note_missed_write(const Viewpoint *viewpoint, TransactionId xid)
{
	if (!CheckForSerializableConflictOutNeeded(viewpoint->relation, viewpoint->snapshot) ||
		writer_state(xid) == WRITER_ABORTED)
		return;

	xid = SubTransGetTopmostTransaction(xid);
	if (!TransactionIdPrecedes(xid, TransactionXmin))
		CheckForSerializableConflictOut(viewpoint->relation, xid, viewpoint->snapshot);
}

/* Of a transaction that has ended. */
static bool
did_commit(Viewpoint *viewpoint, TransactionId xid)
{
	bool committed;

	if (!TransactionIdPrecedes(xid, TransactionXmin))
		return TransactionIdDidCommit(xid);

	LWLockAcquire(XactTruncationLock, LW_SHARED);
	viewpoint->outdated |= TransactionIdPrecedes(xid, TransamVariables->oldestClogXid);
	committed = !viewpoint->outdated && TransactionIdDidCommit(xid);
	LWLockRelease(XactTruncationLock);
	return committed;
}

static bool
judge_by_mvcc(Viewpoint *viewpoint, TransactionId xid, CommandId cid)
{
	int slot = xid % lengthof(viewpoint->verdicts);
	bool concurrent;

	if (TransactionIdIsCurrentTransactionId(xid))
		return cid < viewpoint->snapshot->curcid;

	concurrent = XidInMVCCSnapshot(xid, viewpoint->snapshot);
	if (concurrent)
		note_missed_write(viewpoint, xid);
	viewpoint->verdicts[slot].visible = !concurrent && did_commit(viewpoint, xid);
	viewpoint->verdicts[slot].xid = viewpoint->outdated ? InvalidTransactionId : xid;
	return viewpoint->verdicts[slot].visible;
}

bool
viewpoint_judge(Viewpoint *viewpoint, TransactionId xid, CommandId cid, EntryKind kind)
{
	Snapshot snapshot = viewpoint->snapshot;
	WriterState state;

	if (snapshot->snapshot_type == SNAPSHOT_MVCC)
		return judge_by_mvcc(viewpoint, xid, cid);

	if (TransactionIdPrecedes(xid, TransactionXmin))
		return did_commit(viewpoint, xid);
	state = writer_state(xid);
	if (state != WRITER_RUNNING || snapshot->snapshot_type != SNAPSHOT_DIRTY)
		return state == WRITER_IS_US || state == WRITER_COMMITTED;

	/* A row is there as long as its writer might yet leave it there. */
	if (kind_is_tombstone(kind))
	{
		snapshot->xmax = xid;
		return false;
	}
	snapshot->xmin = xid;
	return true;
}
