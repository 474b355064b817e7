/*
 * comparison.h
 *	  A test of one column that a scan can apply without evaluating it for each row.
 */
#ifndef WIDECOL_COMPARISON_H
#define WIDECOL_COMPARISON_H

#include "access/stratnum.h"

#include "format/key.h"

typedef enum Test
{
	TEST_NOT_SET = InvalidStrategy,
	TEST_LESS = BTLessStrategyNumber,
	TEST_LESS_EQUAL = BTLessEqualStrategyNumber,
	TEST_EQUAL = BTEqualStrategyNumber,
	TEST_GREATER_EQUAL = BTGreaterEqualStrategyNumber,
	TEST_GREATER = BTGreaterStrategyNumber,
	TEST_ANY, /* equal to an element of an array */
	TEST_NULL,
	TEST_NOT_NULL
} Test;

typedef enum ComparisonUse
{
	USE_NONE,
	USE_CHOICE,     /* gives the values of a leading key column to visit */
	USE_BOUND,      /* narrows each slice */
	USE_BOUND_TAIL, /* the next column of the row comparison before it */
	USE_ZONE,       /* skips row groups */
	USE_ROUTE       /* lists values of a table's partition column, to pick a local index's ranges */
} ComparisonUse;

/* Positions other than those of KeyLayout.columns. */
#define POSITION_TOKEN (-1)
#define POSITION_OUTSIDE_KEY MAX_KEY_COLUMNS

/* Plans hold these as plain bytes, so there are no pointers here. */
typedef struct Comparison
{
	Test test; /* with the column on the left */
	ComparisonUse use;
	int position;
	int attnum; /* 0 for the token or an expression */
	KeyKind kind;

	/* For USE_ZONE in a plan: which of its quals says just the same, counting from 1; else 0. */
	int qual_number;

	/* As the operator declares them: text for a varchar, and never a domain or an array. */
	Oid column_type;
	Oid value_type;

	/* For TEST_ANY. */
	int16 element_length;
	bool element_by_value;
	char element_align;
} Comparison;

/* For the token or a key column. */
static inline bool
position_descends(const KeyLayout *layout, int position)
{
	return position != POSITION_TOKEN && layout->columns[position].descending;
}

static inline bool
test_is_inequality(Test test)
{
	return test <= TEST_GREATER && test != TEST_EQUAL;
}

static inline bool
test_is_greater(Test test)
{
	return test == TEST_GREATER || test == TEST_GREATER_EQUAL;
}

static inline bool
test_is_strict(Test test)
{
	return test == TEST_LESS || test == TEST_GREATER;
}

#endif
