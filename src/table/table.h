/*
 * table.h
 *	  What a backend knows about a widecol table.
 */
#ifndef WIDECOL_TABLE_H
#define WIDECOL_TABLE_H

#include "base/access_method.h"
#include "format/key.h"
#include "ring/ring.h"

typedef struct WideTable
{
	Relation relation;

	/* Until the first write the file is empty, and this is the ring that it will get. */
	Ring *ring;

	/* False between a change to a key column and the rewrite that follows it. */
	bool key_fits_columns;

	/* NULL for an index. */
	ColumnSet *key_columns;
	ColumnSet *all_columns;

	/* Of an index's entries; NULL for a table. */
	TupleDesc entry_descriptor;

	/* Private to this folder. */
	MemoryContext context;

	/* Set by wide_table_get_for_write. */
	ColumnType *types;
	Oid unique_index;  /* the primary key's, if there is one */
	uint64 rows_dealt; /* decides the tokens of a table with no key */

	/* What any index depends on, and what foreign keys can refer to. NULL with no secondary index.
	 */
	ColumnSet *indexed_columns;
	ColumnSet *unique_columns;
	bool needs_handles;  /* for written rows: an index or a trigger will come back to them */
	List *dying_indexes; /* OIDs of those that are no longer live, but not yet dropped */
} WideTable;

extern void wide_table_init(void);

/*
 * The result lasts until the end of the transaction, and may be used while "relation" is open. For
 * a secondary index it is of the index's own ring, and NULL until that is stored.
 */
extern WideTable *wide_table_get(Relation relation);

/* The same, for a caller about to write: it gives an empty file its ring. */
extern WideTable *wide_table_get_for_write(Relation relation);

/* Call after emptying the table's file. */
extern void wide_table_forget(Relation relation);

/* An estimate from the ranges' manifests; it counts uncommitted changes too. */
extern double wide_table_rows(WideTable *table);

/* Whether rows are stored by exactly the columns of an index. */
extern bool wide_table_is_keyed_by(const WideTable *table, Relation index);

/* Counts a seek by key as a heap would, as a scan of the primary key. False if there is none. */
extern bool wide_table_count_lookup(Relation relation);

/* The tree that holds a position, or would. */
extern Tree wide_table_tree_of(const WideTable *table, const Position *position);

#endif
