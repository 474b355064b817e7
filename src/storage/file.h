/*
 * file.h
 *	  A table's file: its pages, and the locks that are named after them.
 */
#ifndef WIDECOL_FILE_H
#define WIDECOL_FILE_H

#include "storage/bufmgr.h"
#include "storage/lockdefs.h"
#include "utils/relcache.h"

/* An index's file begins with btree's own metapage. The first manifest follows ours. */
extern BlockNumber file_metapage(Relation relation);

/*
 * These are heavyweight locks, so that they may be held across I/O and waits can be cancelled.
 * A process takes them in this order, and never waits for a transaction while it holds one.
 */
typedef enum FileLock
{
	LOCK_COMPACT = 1, /* on a range's manifest: replacing its runs */
	LOCK_FLUSH,       /* on a range's manifest: turning its sealed log into runs */
	LOCK_ALLOCATE,    /* on the metapage: claiming free pages */

	/* Not one of the above: the queue of those who wait for a row, named by a hash of its key. */
	LOCK_ROW_QUEUE,

	/* Likewise for a key of a unique index, from its check to its append. It is taken first. */
	LOCK_UNIQUE_KEY
} FileLock;

extern void file_lock(Relation relation, BlockNumber block, FileLock lock);
extern bool file_try_lock(Relation relation, BlockNumber block, FileLock lock);
extern void file_unlock(Relation relation, BlockNumber block, FileLock lock);

/* Makes the file at least "nblocks" long. Call with no buffer locked. */
extern void file_extend(Relation relation, BlockNumber nblocks);

/* Returns the page locked exclusively, without reading it. */
extern Buffer file_claim_page(Relation relation, BlockNumber block);

/* "offset" is of the first byte that the caller will want. */
extern Buffer file_read_page_at(Relation relation, BlockNumber block, int offset, int lock_mode);

static inline Buffer
file_read_page(Relation relation, BlockNumber block, int lock_mode)
{
	return file_read_page_at(relation, block, 0, lock_mode);
}

/* Flushes the WAL of every change that a page has had. */
extern void file_make_durable(Relation relation, BlockNumber block);

/* Overwrites what a free page held, unless it holds nothing. */
extern void file_erase_page(Relation relation, BlockNumber block);

#endif
