/*
 * manifest.h
 *	  A range's manifest: the one page that says which log segments and runs make up its tree.
 *
 * A page of the file is in use exactly when some manifest names it, so every change of state,
 * with the pages that it takes and frees, is one atomic change to one page.
 */
#ifndef WIDECOL_MANIFEST_H
#define WIDECOL_MANIFEST_H

#include "format/clustering_bounds.h"
#include "format/piece.h"
#include "lsm/tree.h"
#include "storage/stream.h"

#define MAX_SEGMENTS 3
#define MAX_RUNS 20

/* A stretch of the commit log: what one memtable indexes. */
typedef struct LogSegment
{
	uint32 sealed; /* nothing more is appended; it waits to be flushed */
	uint32 nentries;
	uint64 memtable_bytes;
	int64 net_rows; /* inserts less deletes */
	Stream stream;
} LogSegment;

typedef struct Run
{
	Stream stream;
	PieceRef index_root;
	uint16 index_height;
	bool has_no_locks;
	bool has_no_tiebreakers; /* above 0, so each key has one chain at most */
	uint32 bloom_blocks;
	uint64 bloom_offset;
	ClusteringBounds bounds;
	uint64 nentries;
	uint64 npartitions;
	int64 net_rows;
	uint64 garbage; /* about how many entries of the tree a full compaction would drop for it */

	/* Of the entries that are not frozen; invalid if all are. */
	TransactionId oldest_xid;
	TransactionId newest_xid;
} Run;

/* A range's range tombstones, in the order in which they were written. */
typedef struct Deletions
{
	Stream stream;
	uint64 rows;
	uint32 count;
	TransactionId oldest_xid; /* invalid if all are frozen */
} Deletions;

/* The streams of a range that can grow. */
typedef enum Output
{
	OUTPUT_FLUSH,
	OUTPUT_COMPACTION,
	OUTPUT_DELETIONS,
	OUTPUT_LOG
} Output;

/* Each of the two parts has its own checksum, so that an append touches little. */
typedef struct Manifest
{
	pg_crc32c log_checksum; /* of what follows, up to the last segment */
	int32 nsegments;
	uint64 writes;
	LogSegment segments[MAX_SEGMENTS]; /* oldest first */

	pg_crc32c runs_checksum; /* of what follows, up to the last run */
	int32 nruns;
	BlockNumber block;
	BlockNumber next_manifest; /* a table's manifests form a list */
	uint64 flushes;
	uint64 compactions;
	uint64 streams_created;

	/* Streams being written. After a failure, whoever next takes the output's lock frees its pages.
	 */
	Stream unfinished[OUTPUT_LOG];

	Deletions deletions;

	/* Oldest first. A chain's versions in one are older than those in the next, or in the log. */
	Run runs[MAX_RUNS];
} Manifest;

/* Changes whenever a tree gains, loses or freezes an entry or a range tombstone. */
typedef struct TreeState
{
	uint64 writes;
	uint64 rewrites;
	uint64 deletions_id;
	uint64 deletions_length;
} TreeState;

static inline TreeState
manifest_state(const Manifest *manifest)
{
	return (TreeState) {manifest->writes, manifest->flushes + manifest->compactions,
						manifest->deletions.stream.id, manifest->deletions.stream.length};
}

extern void manifest_create(Relation relation, BlockNumber block, BlockNumber next_manifest);
extern void manifest_read(Relation relation, BlockNumber block, Manifest *manifest);

/* Not checked, so good only for telling that a tree is as it was. */
extern TreeState manifest_peek(const Tree *tree);

/* To change a manifest: lock it, change the copy, and commit it as the last page of an edit. */
extern Buffer manifest_lock(const Tree *tree, Manifest *manifest);
extern void manifest_commit(Buffer buffer, Manifest *manifest, EditKind kind,
							TransactionId conflict_xid);

/* Replaces the open segment, as the last page of the edit that appended to it. */
extern void manifest_commit_append(const Tree *tree, const LogSegment *segment, int nentries);

/* The last segment, unless it is sealed. */
extern LogSegment *manifest_open_segment(Manifest *manifest);
extern int manifest_sealed_segments(const Manifest *manifest);

/* The index of a run, which must be there. */
extern int manifest_find_run(const Manifest *manifest, uint64 stream_id);

/* NULL unless the stream is a segment, a run or the list of range tombstones. */
extern const Stream *manifest_find_stream(const Manifest *manifest, uint64 stream_id);

extern int64 manifest_net_rows(const Manifest *manifest);
extern uint64 manifest_entries(const Manifest *manifest);

/* Lowers *oldest to the oldest transaction that is not frozen in a run or a range tombstone. */
extern void manifest_find_oldest_xid(const Manifest *manifest, TransactionId *oldest);

#endif
