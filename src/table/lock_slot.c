/*
 * lock_slot.c
 *	  Keeps one row lock of a range in shared memory.
 *
 * Nothing clears the slot when its transaction ends. Whoever looks next finds that out.
 */
#include "postgres.h"

#include "access/twophase.h"
#include "access/xact.h"
#include "storage/procarray.h"

#include "storage/append_lock.h"
#include "table/lock_slot.h"

#define MAX_CHAIN_BYTES 82

typedef struct LockSlot
{
	FullTransactionId holder; /* invalid if the slot is free */
	uint64 file_id;
	RelFileLocator file;
	uint8 mode;
	uint8 length;
	char chain[MAX_CHAIN_BYTES];
} LockSlot;

static_assert(sizeof(LockSlot) <= APPEND_LOCK_SPACE_BYTES, "a slot fits beside its lock");

static bool
is_of_tree(const LockSlot *slot, const Tree *tree)
{
	return slot->file_id == tree->file_id &&
		   memcmp(&slot->file, &tree->relation->rd_locator, sizeof(RelFileLocator)) == 0;
}

/* The holder may be older than the commit log, or than one turn of the transaction ids. */
static bool
is_held(const LockSlot *slot)
{
	TransactionId xid = XidFromFullTransactionId(slot->holder);

	return FullTransactionIdIsValid(slot->holder) &&
		   (int64) (GetCurrentFullTransactionId().value - slot->holder.value) < PG_INT32_MAX &&
		   (TransactionIdIsCurrentTransactionId(xid) || TransactionIdIsInProgress(xid));
}

/* Only the same subtransaction's, since an outer one's lock must outlast its rollback. */
static bool
is_ours_on(const LockSlot *slot, const Tree *tree, const Position *version)
{
	return FullTransactionIdEquals(slot->holder, GetCurrentFullTransactionId()) &&
		   is_of_tree(slot, tree) && slot->length == position_chain_length(version) &&
		   memcmp(slot->chain, version->data, slot->length) == 0;
}

bool
lock_slot_find(const Tree *tree, const KeySlice *slice, RowLock *lock)
{
	const LockSlot *slot = append_lock_space();

	if (!is_of_tree(slot, tree) || key_is_below_cut(slot->chain, slot->length, &slice->low) ||
		!key_is_below_cut(slot->chain, slot->length, &slice->high) || !is_held(slot))
		return false;
	lock->xid = XidFromFullTransactionId(slot->holder);
	lock->state = TransactionIdIsCurrentTransactionId(lock->xid) ? WRITER_IS_US : WRITER_RUNNING;
	lock->mode = (LockTupleMode) slot->mode;
	return true;
}

bool
lock_slot_take(const Tree *tree, const Position *version, LockTupleMode mode)
{
	LockSlot *slot = append_lock_space();
	int length = position_chain_length(version);

	/* A prepared transaction keeps its locks through a restart. */
	if (max_prepared_xacts > 0 || length > MAX_CHAIN_BYTES ||
		(!is_ours_on(slot, tree, version) && is_held(slot)))
		return false;

	*slot = (LockSlot) {GetCurrentFullTransactionId(), tree->file_id, tree->relation->rd_locator,
						mode, length};
	memcpy(slot->chain, version->data, length);
	return true;
}

void
lock_slot_supersede(const Tree *tree, const Position *version)
{
	LockSlot *slot = append_lock_space();

	if (is_ours_on(slot, tree, version))
		slot->holder = InvalidFullTransactionId;
}
