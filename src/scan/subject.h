/*
 * subject.h
 *	  The table whose scan is being planned, and the key that it is read by: its own or an index's.
 */
#ifndef WIDECOL_SUBJECT_H
#define WIDECOL_SUBJECT_H

#include "nodes/pathnodes.h"

#include "table/table.h"

typedef struct ScanSubject
{
	PlannerInfo *root;
	RelOptInfo *rel;
	Relation relation; /* open for as long as this is used */

	KeyLayout layout;
	int nranges; /* of the ring that holds the key */
	bool is_unique;

	/* NULL for the table's own key. */
	IndexOptInfo *index;
	const struct ScanSubject *table;
} ScanSubject;

extern ScanSubject scan_subject(PlannerInfo *root, RelOptInfo *rel, Relation relation);

/* The IndexOptInfos of the secondary indexes that hold every row that the query needs. */
extern List *subject_usable_indexes(const ScanSubject *table);

/* The result borrows "table". */
extern ScanSubject subject_of_index(const ScanSubject *table, IndexOptInfo *index);

static inline bool
subject_is_local_index(const ScanSubject *subject)
{
	return subject->index != NULL && subject->layout.npartition == 0;
}

/* The scanned table's column that an expression is, relabeled or not; else NULL. */
extern Var *expression_as_column(const ScanSubject *subject, Expr *expression);

/* Which of the key's columns an expression is, relabeled or not; else POSITION_OUTSIDE_KEY. */
extern int subject_key_position(const ScanSubject *subject, Expr *expression);

/* One of the columns of the table's own key. */
extern Var *subject_key_column(const ScanSubject *subject, int position);

/* The type of a key column, before any relabeling by the query. */
extern Oid subject_key_type(const ScanSubject *subject, int position);

#endif
