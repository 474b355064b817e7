/*
 * unique.h
 *	  Finds and reports rows that share a primary key.
 */
#ifndef WIDECOL_UNIQUE_H
#define WIDECOL_UNIQUE_H

#include "utils/relcache.h"
#include "utils/snapshot.h"

/* The error that btree raises. "values" are the index's columns. */
[[noreturn]] extern void report_duplicate_key(Relation relation, Relation index, Datum *values,
											  bool *nulls);
[[noreturn]] extern void report_duplicate_row(Relation relation, const Datum *row,
											  const bool *row_nulls);

typedef struct DuplicateSearch
{
	double rows; /* read so far */
	bool found;
	char *key; /* described, if found and the user may see it */
} DuplicateSearch;

/* Raises the error that building a btree does, if a duplicate was found. */
extern void report_duplicate_at_build(Relation relation, Relation index,
									  const DuplicateSearch *search);

/* The table must be keyed by the index. */
extern DuplicateSearch find_duplicate_key(Relation relation, Relation index, Snapshot snapshot);

#endif
