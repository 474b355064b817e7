/*
 * operand.h
 *	  Brings the value in a comparison to its column's type, without changing the outcome.
 */
#ifndef WIDECOL_OPERAND_H
#define WIDECOL_OPERAND_H

#include "scan/comparison.h"

typedef struct Operand
{
	Datum value; /* detoasted */
	KeyKind kind;

	/*
	 * 0 if "value" is the given one. Otherwise the column's type has no such value, and the given
	 * one lies between "value" and its neighbor above (1) or below (-1).
	 */
	int excess;
} Operand;

extern bool operand_is_convertible(Oid column_type, Oid value_type);

/* "value" is not NULL. */
extern Operand operand_convert(const Comparison *comparison, Datum value);

/* The inequality with operand->value that says what "test" said of the given value. */
extern Test operand_adjust_test(const Operand *operand, Test test);

#endif
