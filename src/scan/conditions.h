/*
 * conditions.h
 *	  Recognizes the clauses that compare a column, or the token, with a value fixed for a scan.
 */
#ifndef WIDECOL_CONDITIONS_H
#define WIDECOL_CONDITIONS_H

#include "scan/comparison.h"
#include "scan/subject.h"

typedef struct Condition
{
	Comparison comparison;
	Expr *value; /* NULL for a null test */
	RestrictInfo *source;
	bool exact; /* says all that its source says, not just something that follows from it */
	List *tail; /* a row comparison's further columns, as Conditions */
} Condition;

/* The Conditions that follow from a clause; often none. */
extern List *conditions_of_clause(const ScanSubject *subject, RestrictInfo *clause);

#endif
