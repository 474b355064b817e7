/*
 * modify.h
 *	  Updates, deletes and locks rows. The contracts are those of the table access method.
 */
#ifndef WIDECOL_MODIFY_H
#define WIDECOL_MODIFY_H

#include "access/tableam.h"

#include "base/compat.h"

extern TM_Result modify_delete(Relation relation, ItemPointer handle, CommandId cid,
							   Snapshot snapshot, Snapshot crosscheck, bool wait,
							   TM_FailureData *failure, bool changing_partition);

extern TM_Result modify_update(Relation relation, ItemPointer handle, TupleTableSlot *slot,
							   CommandId cid, Snapshot snapshot, Snapshot crosscheck, bool wait,
							   TM_FailureData *failure, LockTupleMode *mode,
							   TU_UpdateIndexes *update_indexes);

extern TM_Result modify_lock(Relation relation, ItemPointer handle, Snapshot snapshot,
							 TupleTableSlot *slot, CommandId cid, LockTupleMode mode,
							 LockWaitPolicy wait_policy, uint8 flags, TM_FailureData *failure);

/* Takes back the row that was just inserted from this slot, so that no one need wait for it. */
extern void modify_withdraw(Relation relation, TupleTableSlot *slot);

#endif
