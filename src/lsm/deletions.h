/*
 * deletions.h
 *	  A range's list of range tombstones.
 *
 * The list is a stream of its own, which each backend caches. Flushes and most compactions pay it
 * no heed. One that merges all runs drops the entries that a tombstone covers, and then it.
 */
#ifndef WIDECOL_DELETIONS_H
#define WIDECOL_DELETIONS_H

#include "format/deletion.h"
#include "lsm/manifest.h"
#include "mvcc/visibility.h"

/* NULL if stale. The result lasts until the next call, and may be ahead of "manifest". */
extern const DeletionList *deletions_read(const Tree *tree, const Manifest *manifest);

/* The same, for a caller who holds the append lock or LOCK_COMPACT. */
extern const DeletionList *deletions_read_locked(const Tree *tree, const Manifest *manifest);

/* Reads the list afresh, which raises an error if it is damaged. */
extern void deletions_check(const Tree *tree, const Manifest *manifest);

/* The earliest that covers an entry and did not abort, with its writer's state; or NULL. */
extern const Deletion *deletions_find(const DeletionList *list, const Position *position,
									  WriterState *state);

/* Whether so many rows are worth a place in the list. */
extern bool deletions_have_room(const Manifest *manifest, uint64 rows);

/* The caller holds the append lock, and has read "manifest" since taking it. */
extern void deletions_append(const Tree *tree, const Manifest *manifest, Deletion *deletion);

/* Which tombstones a compaction of all runs carries out. */
typedef struct Purge
{
	TransactionId horizon;
	uint64 oldest_segment; /* the oldest that it leaves in the log; 0 to carry out none */
} Purge;

extern Purge purge_plan(const Manifest *manifest, TransactionId horizon);
extern bool purge_includes(const Purge *purge, const Deletion *deletion);

/* The caller holds LOCK_COMPACT, as for the next. */
extern uint64 purge_rows(const Tree *tree, const Manifest *manifest, const Purge *purge);

/* Writes the list anew, frozen where it can be, without the aborted and those carried out. */
extern void deletions_rewrite(const Tree *tree, const Purge *done);

#endif
