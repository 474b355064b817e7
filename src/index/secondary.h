/*
 * secondary.h
 *	  A secondary index: a ring of LSM trees in the file of an otherwise empty btree.
 *
 * An entry holds a row's index columns and names the row's chain. It says only that some version
 * of that row had, or might have had, those values: a reader looks the row up and checks.
 *
 * A global index is partitioned by its first column. A local one has no partition columns. Its
 * entries take the first token of the range, in the index's own ring, that their row's token is in.
 */
#ifndef WIDECOL_SECONDARY_H
#define WIDECOL_SECONDARY_H

#include "catalog/pg_index.h"

#include "ring/ring.h"

#define OPTION_SCOPE "scope"

/*
 * The stored ring or, if nothing has been written, the one that will be. In its layout, attribute
 * i is the index's i'th key column, and one more column follows them. All ascend.
 */
extern Ring *secondary_ring(Relation table, Relation index);

static inline bool
secondary_is_global(const Ring *ring)
{
	return ring->layout.npartition > 0;
}

/* The OIDs of a widecol table's indexes, but for the primary key's. */
extern List *secondary_index_list(Relation table);

/* Raises an error unless a widecol table can have an index of this kind, primary or not. */
extern void index_check_kind(Relation table, Oid access_method, Form_pg_index index);

/* Raises an error for a value that the option does not take. */
extern bool secondary_scope_is_global(const char *scope);

/* Equal keys of a unique index must meet in one range, whatever its option says. */
extern bool secondary_must_be_global(Relation table, Relation index);

/* Sets the flag of each of the table's attributes that the index depends on. */
extern void secondary_mark_columns(Relation table, Relation index, bool *flags);

/* Which of the index's key columns, from 0, is this column of the table; or -1. */
extern int secondary_column_of(Relation index, int table_attnum);

#endif
