/*
 * reader.h
 *	  Yields the row versions that a snapshot sees in a slice of one tree.
 */
#ifndef WIDECOL_READER_H
#define WIDECOL_READER_H

#include "lsm/merge.h"
#include "mvcc/visibility.h"

typedef struct Reader
{
	Merge *merge; /* stands at the version that was last returned */
	Viewpoint viewpoint;
	const ColumnSet *columns;

	/* The rest is private. */
	bool backward;
	bool chain_decided;
	bool deleted; /* a range tombstone that the snapshot sees covers the entry last judged */

	/* A backward reader turns around to read a chain with a history, then goes on below it. */
	bool turned;
	StringInfoData chain;
	KeySlice slice;
	StringInfoData low;
} Reader;

/* The versions that are returned have "columns" decoded. */
extern void reader_init(Reader *reader, Relation relation, Snapshot snapshot,
						const ColumnSet *columns);
extern void reader_seek(Reader *reader, const Tree *tree, const KeySlice *slice, bool backward);
extern bool reader_next(Reader *reader);

/* Goes on from past the partition of the version last returned. */
extern void reader_skip_partition(Reader *reader);

[[noreturn]] extern void reader_report_unfrozen(const Reader *reader);

#endif
