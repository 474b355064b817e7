/*
 * merge.h
 *	  Yields all the entries of a slice of one tree, in order, from its memtables and runs.
 *
 * A merge pins nothing. If a flush or compaction takes a source away, it reads the manifest again
 * and goes on from where it was. Whatever a registered snapshot needs is still there.
 */
#ifndef WIDECOL_MERGE_H
#define WIDECOL_MERGE_H

#include "lsm/deletions.h"
#include "lsm/source.h"

#define MAX_SOURCES (MAX_SEGMENTS + MAX_RUNS)

typedef struct WaitingRun
{
	Run run;
	int age;
} WaitingRun;

typedef struct FilterVerdict
{
	uint64 stream_id;
	bool may_hold;
} FilterVerdict;

typedef struct Merge
{
	/* The current entry. */
	EntryBlock *block;
	int row;
	bool starts_chain; /* the one before, in the merge's direction, is of another chain */

	/* The range tombstones that overlap the slice. The merge yields the entries they cover too. */
	DeletionList deletions;

	/* Callers may set the filters and read the counters. */
	SourceQuery query;

	/* Log segments that the merge leaves out, until it finds one of them flushed. */
	uint64 omitted[MAX_SEGMENTS];
	KeyCut omitted_below; /* then, how far it had come */
	int nomitted;

	/* The rest is private. So many more entries come from the same block. */
	int span;
	Source *current;
	Source *runner_up;
	int rows_decoded; /* since the last seek */
	TreeState sought; /* at that seek */

	MemoryContext context;
	MemoryContext deletion_context; /* NULL until there is one */
	const Manifest *fixed;
	Source *sources[MAX_SOURCES];
	int nsources;
	Source *active[MAX_SOURCES]; /* those that have an entry to offer */
	int nactive;

	/* What Bloom filters have said of one partition. A write looks up its key several times. */
	uint64 filtered_hash;
	FilterVerdict verdicts[MAX_RUNS];
	int nverdicts;

	StringInfoData low;
	StringInfoData high;
	StringInfoData omitted_bound;
	StringInfoData previous; /* the position of the last entry of the last span, if any */

	/* Runs whose clustering bounds the merge has not reached. A LIMIT may spare it them. */
	StringInfoData waiting_bound;
	int nwaiting;
	WaitingRun *waiting;
	int waiting_capacity;
} Merge;

/*
 * With "fixed", the merge reads only what that lists, and the caller keeps it from going stale.
 * The merge lives under CurrentMemoryContext.
 */
extern Merge *merge_create(const Manifest *fixed);
extern void merge_destroy(Merge *merge);

/* Frees all that it has read. It must then seek. */
extern void merge_release(Merge *merge);

/* Each takes the other's place, with the blocks that it has read. Both must then seek. */
extern void merge_exchange(Merge **a, Merge **b);

/* The tree and slice are copied. Blocks that were read before are used again. */
extern void merge_seek(Merge *merge, const Tree *tree, const KeySlice *slice, bool backward);

/* As a forward merge_seek, but leaves out this manifest's log. Only for merge_next_window. */
extern void merge_seek_runs(Merge *merge, const Tree *tree, const KeySlice *slice,
							const Manifest *manifest);

/* Goes on from past all the positions that begin with "length" bytes of the current one. */
extern void merge_skip_prefix(Merge *merge, int length);

/* Lets a forward merge leave out the rest of the current chain, where that spares it a run. */
extern void merge_forgo_chain(Merge *merge);

extern bool merge_next_span(Merge *merge);

static inline bool
merge_next(Merge *merge)
{
	if (merge->span == 0)
		return merge_next_span(merge);

	merge->span--;
	if (merge->query.backward)
		merge->starts_chain = !block_hidden(merge->block, HIDDEN_CONTINUES, merge->row--);
	else
		merge->starts_chain = !block_hidden(merge->block, HIDDEN_CONTINUES, ++merge->row);
	return true;
}

/* Reads the manifest again, and goes on after the last span or window that was finished. */
extern void merge_reopen(Merge *merge);

/* Is the current entry known to be the last of the slice? */
extern bool merge_at_last(Merge *merge);

/* True if the merge is at this entry already. "current" is the tree's manifest, or NULL. */
extern bool merge_resume_at(Merge *merge, const Tree *tree, const Position *position,
							const Manifest *current);

/* Is the current entry known to be the first of its chain, in the tree that this manifest lists? */
extern bool merge_heads_chain(Merge *merge, const Manifest *manifest);

/* In a backward merge: is the current entry known to be the newest of its chain? */
extern bool merge_at_newest(Merge *merge);

/* Finds the current entry again in the tree as it is now. If it is gone, as for merge_load. */
extern bool merge_refresh(Merge *merge);

extern bool merge_load_block(Merge *merge, const ColumnSet *columns);

/*
 * Decodes these columns of the current entry, which may move it to another block. False if the
 * entry has been compacted away, which cannot happen to one that a snapshot sees; the merge then
 * goes on with the next.
 */
static inline bool
merge_load(Merge *merge, const ColumnSet *columns)
{
	const Excerpt *decoded = &merge->block->decoded;

	return (merge->current->loaded == columns && merge->row >= decoded->first &&
			merge->row < decoded->end) ||
		   merge_load_block(merge, columns);
}

static inline Position *
merge_position(Merge *merge)
{
	return block_position(merge->block, merge->row);
}

static inline EntryKind
merge_kind(const Merge *merge)
{
	return (EntryKind) block_hidden(merge->block, HIDDEN_KIND, merge->row);
}

static inline TransactionId
merge_xid(const Merge *merge)
{
	return (TransactionId) block_hidden(merge->block, HIDDEN_XID, merge->row);
}

static inline CommandId
merge_cid(const Merge *merge)
{
	return (CommandId) block_hidden(merge->block, HIDDEN_CID, merge->row);
}

/* The earliest range tombstone that covers the current entry and did not abort, or NULL. */
static inline const Deletion *
merge_deletion(Merge *merge, WriterState *state)
{
	return merge->deletions.count == 0
			   ? NULL
			   : deletions_find(&merge->deletions, merge_position(merge), state);
}

#endif
