/*
 * file.c
 *	  A table's file: its pages, and the locks that are named after them.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "format/chunk.h"
#include "storage/file.h"
#include "storage/wal.h"

#define REMEMBERED_PAGES 8192
#define PREFETCH_BYTES (2 * CACHE_LINE_BYTES)

/* ReadRecentBuffer does not count as a use, so every so many reads go the usual way. */
#define SHORTCUTS_IN_A_ROW 15

/* Where a page was last found. That spares the buffer table's lock and its cache misses. */
typedef struct RememberedPage
{
	Buffer buffer;
	uint16 tag;
	uint16 shortcuts_left;
} RememberedPage;

static RememberedPage remembered[REMEMBERED_PAGES];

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

/* These cache misses then overlap with those of pinning and locking. */
static inline void
prefetch_page(Buffer buffer, int offset)
{
	const char *page = BufferGetPage(buffer);

	__builtin_prefetch(page);
	prefetch_bytes(page + offset, Min(PREFETCH_BYTES, BLCKSZ - offset));
}

static Buffer
pin_page(Relation relation, BlockNumber block, int offset)
{
	uint32 name = murmurhash32(locator_number(relation->rd_locator)) + block;
	RememberedPage *page = &remembered[name % REMEMBERED_PAGES];
	uint16 tag = name / REMEMBERED_PAGES;
	Buffer buffer;

	if (RelationUsesLocalBuffers(relation))
		return ReadBuffer(relation, block);

	if (page->tag == tag && page->shortcuts_left > 0)
	{
		page->shortcuts_left--;
		prefetch_page(page->buffer, offset);
		if (ReadRecentBuffer(relation->rd_locator, MAIN_FORKNUM, block, page->buffer))
		{
			pgstat_count_buffer_read(relation);
			pgstat_count_buffer_hit(relation);
			return page->buffer;
		}
	}
	buffer = ReadBuffer(relation, block);
	*page = (RememberedPage) {buffer, tag, SHORTCUTS_IN_A_ROW};
	prefetch_page(buffer, offset);
	return buffer;
}

Buffer
file_read_page_at(Relation relation, BlockNumber block, int offset, int lock_mode)
{
	Buffer buffer = pin_page(relation, block, offset);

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
