/*
 * tree.h
 *	  Names one range's LSM tree.
 */
#ifndef WIDECOL_TREE_H
#define WIDECOL_TREE_H

#include "access/sysattr.h"
#include "access/tupdesc.h"
#include "nodes/bitmapset.h"
#include "storage/block.h"
#include "utils/relcache.h"

#include "base/compat.h"
#include "format/entry.h"

typedef struct Tree
{
	Relation relation;
	uint64 file_id;
	const KeyLayout *layout;
	BlockNumber manifest_block;
	int64 first_token;
	int64 last_token;
} Tree;

/* Names a stream uniquely. A file's copy keeps its file id, and TRUNCATE can keep the file. */
typedef struct StreamName
{
	RelFileLocator file;
	int backend; /* of a temporary table */
	uint64 file_id;
	uint64 stream_id;
} StreamName;

static inline StreamName
stream_name(const Tree *tree, uint64 stream_id)
{
	return (StreamName) {tree->relation->rd_locator, tree->relation->rd_backend, tree->file_id,
						 stream_id};
}

static inline bool
stream_names_match(const StreamName *a, const StreamName *b)
{
	return memcmp(a, b, sizeof(StreamName)) == 0;
}

/* Some of a table's attribute numbers. */
typedef struct ColumnSet
{
	int count;
	int attnums[FLEXIBLE_ARRAY_MEMBER];
} ColumnSet;

/* A table's own, or else a new one: an index's key columns, and a bytea that names a row. */
extern TupleDesc tree_descriptor(Relation relation);

/* Attribute 0, which stands for all, as pull_varattnos numbers it. */
#define WHOLE_ROW_MEMBER (-FirstLowInvalidHeapAttributeNumber)

/* Sets the flags of some attributes, numbered in that way. */
extern void column_flags_add(TupleDesc descriptor, const Bitmapset *attributes, bool *flags);

/* "wanted" has a flag per attribute; NULL stands for all that are not dropped. */
extern ColumnSet *column_set_create(TupleDesc descriptor, const bool *wanted);

/* How each attribute is stored. */
extern ColumnType *column_types_create(TupleDesc descriptor);

#endif
