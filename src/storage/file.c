/*
 * file.c
 *	  A table's file: its pages, and the locks that are named after them.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "storage/file.h"
#include "storage/wal.h"

BlockNumber
file_metapage(Relation relation)
{
	return relation->rd_rel->relkind == RELKIND_INDEX ? 1 : 0;
}

void
file_lock(Relation relation, BlockNumber block, FileLock lock)
{
	ItemPointerData name;

	ItemPointerSet(&name, block, lock);
	LockTuple(relation, &name, ExclusiveLock);
}

bool
file_try_lock(Relation relation, BlockNumber block, FileLock lock)
{
	ItemPointerData name;

	ItemPointerSet(&name, block, lock);
	return ConditionalLockTuple(relation, &name, ExclusiveLock, false);
}

void
file_unlock(Relation relation, BlockNumber block, FileLock lock)
{
	ItemPointerData name;

	ItemPointerSet(&name, block, lock);
	UnlockTuple(relation, &name, ExclusiveLock);
}

void
file_extend(Relation relation, BlockNumber nblocks)
{
	BlockNumber present;

	if (RelationGetNumberOfBlocks(relation) >= nblocks)
		return;

	LockRelationForExtension(relation, ExclusiveLock);
	present = RelationGetNumberOfBlocks(relation);
	if (present < nblocks)
		compat_extend_file(relation, present, (int) (nblocks - present));
	UnlockRelationForExtension(relation, ExclusiveLock);
}

Buffer
file_claim_page(Relation relation, BlockNumber block)
{
	return ReadBufferExtended(relation, MAIN_FORKNUM, block, RBM_ZERO_AND_LOCK, NULL);
}

Buffer
file_read_page(Relation relation, BlockNumber block, int lock_mode)
{
	Buffer buffer = ReadBuffer(relation, block);

	LockBuffer(buffer, lock_mode);
	return buffer;
}

void
file_make_durable(Relation relation, BlockNumber block)
{
	Buffer buffer = file_read_page(relation, block, BUFFER_LOCK_SHARE);
	XLogRecPtr lsn = BufferGetLSNAtomic(buffer);

	UnlockReleaseBuffer(buffer);
	if (RelationNeedsWAL(relation))
		XLogFlush(lsn);
}

void
file_erase_page(Relation relation, BlockNumber block)
{
	Buffer buffer = file_read_page(relation, block, BUFFER_LOCK_EXCLUSIVE);

	if (page_body_length(BufferGetPage(buffer)) == 0)
	{
		UnlockReleaseBuffer(buffer);
		return;
	}
	edit_begin(relation);
	edit_add_page(buffer, true, 0);
	edit_commit(EDIT_PAGES, InvalidTransactionId);
}
