/*
 * append_lock.h
 *	  The lock on a range under which writers check for conflicts and append to its log.
 *
 * It comes after LOCK_FLUSH and before LOCK_ALLOCATE. Ranges can share one, even across tables, so
 * a process holds one at a time, and meanwhile reads no catalog and waits for no transaction.
 */
#ifndef WIDECOL_APPEND_LOCK_H
#define WIDECOL_APPEND_LOCK_H

#include "storage/block.h"
#include "utils/relcache.h"

#include "base/shmem.h"

#define APPEND_LOCK_SPACE_BYTES 112

extern const SharedArea append_lock_area;

extern void append_lock_init(void);

/* An error releases it. */
extern void append_lock_acquire(Relation relation, BlockNumber manifest_block);
extern void append_lock_release(void);

/* Aligned bytes, zero at first, that belong to the lock being held. */
extern void *append_lock_space(void);

#endif
