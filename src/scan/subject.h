/*
 * subject.h
 *	  The table whose scan is being planned.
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
} ScanSubject;

static inline ScanSubject
scan_subject(PlannerInfo *root, RelOptInfo *rel, Relation relation)
{
	const WideTable *table = wide_table_get(relation);

	return (ScanSubject){root, rel, relation,
						 table->key_fits_columns ? table->ring->layout : (KeyLayout){0}};
}

#endif
