/*
 * visibility.h
 *	  Judges entries by the transactions that wrote them.
 */
#ifndef WIDECOL_VISIBILITY_H
#define WIDECOL_VISIBILITY_H

#include "access/transam.h"
#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "format/entry.h"

typedef enum WriterState
{
	WRITER_IS_US,
	WRITER_RUNNING,
	WRITER_COMMITTED,
	WRITER_ABORTED /* or crashed */
} WriterState;

/* An invalid xid is a frozen entry's, which is committed. */
extern WriterState writer_state(TransactionId xid);

/* In both, an invalid xid on either side stands for none. */
static inline void
lower_xid(TransactionId *oldest, TransactionId xid)
{
	if (xid != *oldest && TransactionIdIsValid(xid) &&
		(!TransactionIdIsValid(*oldest) || TransactionIdPrecedes(xid, *oldest)))
		*oldest = xid;
}

static inline void
raise_xid(TransactionId *newest, TransactionId xid)
{
	if (xid != *newest && TransactionIdFollows(xid, *newest))
		*newest = xid;
}

/* Whether every snapshot, now or to come, sees a committed transaction. */
extern bool writer_is_seen_by_all(Relation relation, TransactionId xid);

/* A snapshot, with the verdicts on the writers that it has met. Zero the rest to begin. */
typedef struct Viewpoint
{
	Relation relation;
	Snapshot snapshot;

	/*
	 * Set, with a verdict of "not seen", for a transaction that the commit log has forgotten. The
	 * entry was read from a run that VACUUM has since replaced, and must be read again. The flag
	 * stays set, and no verdict counts, until the reader clears it.
	 */
	bool outdated;

	struct
	{
		TransactionId xid;
		bool visible;
	} verdicts[16];
} Viewpoint;

extern bool viewpoint_judge(Viewpoint *viewpoint, TransactionId xid, CommandId cid, EntryKind kind);

/*
 * Whether a version or tombstone counts. Of a chain, the reader takes the newest that does. A
 * dirty snapshot's xmin or xmax is set if that depends on a running transaction.
 */
static inline bool
viewpoint_sees(Viewpoint *viewpoint, TransactionId xid, CommandId cid, EntryKind kind)
{
	int slot = xid % lengthof(viewpoint->verdicts);

	if (!TransactionIdIsValid(xid))
		return true;
	if (viewpoint->verdicts[slot].xid == xid)
		return viewpoint->verdicts[slot].visible;
	return viewpoint_judge(viewpoint, xid, cid, kind);
}

#endif
