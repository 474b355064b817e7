/*
 * lock_slot.h
 *	  Keeps one row lock of a range in shared memory, which spares it an entry in the log.
 *
 * Most locks are followed at once by an update or a commit, so one slot serves nearly all of those.
 * Every function here is called under the range's append lock, by a transaction that has an id.
 */
#ifndef WIDECOL_LOCK_SLOT_H
#define WIDECOL_LOCK_SLOT_H

#include "lsm/tree.h"
#include "mvcc/visibility.h"

typedef struct RowLock
{
	TransactionId xid;
	WriterState state;
	LockTupleMode mode;
} RowLock;

/* False unless the slot has a lock on a row of the slice, whose transaction has not ended. */
extern bool lock_slot_find(const Tree *tree, const KeySlice *slice, RowLock *lock);

/* Locks a version's chain. False if the lock must go to the log instead. */
extern bool lock_slot_take(const Tree *tree, const Position *version, LockTupleMode mode);

/* For a caller that is about to append a change that is at least as strong as its lock. */
extern void lock_slot_supersede(const Tree *tree, const Position *version);

#endif
