/*
 * conditions.c
 *	  Recognizes the clauses that compare a column, or the token, with a value fixed for a scan.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/nbtree.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "scan/conditions.h"
#include "scan/operand.h"
#include "table/key_types.h"

#define TOKEN_FUNCTION_SYMBOL "widecol_token"

/* An operator with its arguments, whichever kind of node it came from. */
typedef struct Operation
{
	Oid operator_id;
	Oid collation;
	Expr *left;
	Expr *right;
} Operation;

/* Goes by the C symbol, which no search path or renaming affects and only a superuser can claim. */
static bool
is_token_function(Oid function)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	bool result = false;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	if (((Form_pg_proc) GETSTRUCT(tuple))->prolang == ClanguageId)
	{
		bool isnull;
		Datum symbol = SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosrc, &isnull);

		result = !isnull && strcmp(TextDatumGetCString(symbol), TOKEN_FUNCTION_SYMBOL) == 0;
	}
	ReleaseSysCache(tuple);
	return result;
}

static bool
is_row_token(const ScanSubject *subject, Expr *expression)
{
	FuncExpr *call = (FuncExpr *) expression;
	ListCell *cell;

	if (subject->index != NULL || !IsA(call, FuncExpr) || call->funcresulttype != INT8OID ||
		call->args == NIL || list_length(call->args) != subject->layout.npartition)
		return false;

	foreach(cell, call->args)
	{
		const KeyColumn *column = &subject->layout.columns[foreach_current_index(cell)];
		Var *var = expression_as_column(subject, lfirst(cell));

		/* Relabeling can change the token: as a char, a varchar loses its trailing spaces. */
		if (var == NULL || var->varattno != column->attnum ||
			key_kind_of_type(exprType(lfirst(cell))) != column->kind)
			return false;
	}
	return is_token_function(call->funcid);
}

/* Starts a condition on a column, an indexed expression or the token; NULL for anything else. */
static Condition *
begin_condition(const ScanSubject *subject, Expr *tested)
{
	Var *var = expression_as_column(subject, tested);
	Comparison comparison = {.position = subject_key_position(subject, tested),
							 .attnum = var ? var->varattno : 0};
	Condition *condition;

	if (comparison.position != POSITION_OUTSIDE_KEY)
		comparison.column_type = subject_key_type(subject, comparison.position);
	else if (var != NULL)
		comparison.column_type = var->vartype;
	else if (is_row_token(subject, tested))
		comparison = (Comparison) {.position = POSITION_TOKEN, .column_type = INT8OID};
	else
		return NULL;

	comparison.kind = key_kind_of_type(comparison.column_type);
	if (comparison.kind == KEY_UNSUPPORTED)
		return NULL;

	condition = palloc(sizeof(Condition));
	*condition = (Condition) {.comparison = comparison, .exact = true};
	return condition;
}

static bool
is_fixed_for_scan(const ScanSubject *subject, Expr *value)
{
	if (IsA(value, Const) || IsA(value, Param))
		return true;
	return !bms_is_member(subject->rel->relid, pull_varnos(subject->root, (Node *) value)) &&
		   !contain_volatile_functions((Node *) value) && !contain_subplans((Node *) value);
}

/* Fills in the test and the types, if the key bytes answer as the operator would. */
static bool
describe_operator(Comparison *comparison, const Operation *operation, bool column_is_left)
{
	Oid family = lookup_type_cache(comparison->column_type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	int strategy = get_op_opfamily_strategy(operation->operator_id, family);
	Oid left_type;
	Oid right_type;

	if (strategy == InvalidStrategy)
		return false;

	op_input_types(operation->operator_id, &left_type, &right_type);
	comparison->test = column_is_left ? strategy : BTCommuteStrategyNumber(strategy);
	comparison->column_type = column_is_left ? left_type : right_type;
	comparison->value_type = column_is_left ? right_type : left_type;

	if (!operand_is_convertible(comparison->column_type, comparison->value_type))
		return false;
	if (comparison->test == TEST_EQUAL)
		return key_collation_equates_as_sql(operation->collation);
	return key_kind_sorts_as_sql(comparison->kind, operation->collation);
}

static Condition *
match_side(const ScanSubject *subject, const Operation *operation, bool column_is_left)
{
	Condition *condition =
		begin_condition(subject, column_is_left ? operation->left : operation->right);

	if (condition == NULL)
		return NULL;
	condition->value = column_is_left ? operation->right : operation->left;
	if (!is_fixed_for_scan(subject, condition->value) ||
		!describe_operator(&condition->comparison, operation, column_is_left))
		return NULL;
	return condition;
}

static Condition *
match_operation(const ScanSubject *subject, const Operation *operation)
{
	Condition *condition = match_side(subject, operation, true);

	return condition ? condition : match_side(subject, operation, false);
}

static Condition *
match_operator(const ScanSubject *subject, OpExpr *clause)
{
	if (list_length(clause->args) != 2)
		return NULL;
	return match_operation(subject, &(Operation) {clause->opno, clause->inputcollid,
												  linitial(clause->args), lsecond(clause->args)});
}

static void
turn_into_any(Comparison *comparison)
{
	comparison->test = TEST_ANY;
	get_typlenbyvalalign(comparison->value_type, &comparison->element_length,
						 &comparison->element_by_value, &comparison->element_align);
}

static Condition *
match_any(const ScanSubject *subject, ScalarArrayOpExpr *clause)
{
	Operation operation = {clause->opno, clause->inputcollid, linitial(clause->args),
						   lsecond(clause->args)};
	Condition *condition = clause->useOr ? match_side(subject, &operation, true) : NULL;

	if (condition == NULL || condition->comparison.test != TEST_EQUAL)
		return NULL;
	turn_into_any(&condition->comparison);
	return condition;
}

static Condition *
match_null_test(const ScanSubject *subject, NullTest *clause)
{
	Condition *condition = begin_condition(subject, clause->arg);

	if (condition == NULL || condition->comparison.position == POSITION_TOKEN)
		return NULL;
	condition->comparison.test = clause->nulltesttype == IS_NULL ? TEST_NULL : TEST_NOT_NULL;
	return condition;
}

/* The planner has simplified "flag = true" to "flag", and "flag = false" to "NOT flag". */
static Condition *
match_boolean(const ScanSubject *subject, Expr *tested, bool expected)
{
	Condition *condition = begin_condition(subject, tested);

	if (condition == NULL || condition->comparison.kind != KEY_BOOL)
		return NULL;
	condition->comparison.test = TEST_EQUAL;
	condition->comparison.column_type = condition->comparison.value_type = BOOLOID;
	condition->value = (Expr *) makeBoolConst(expected, false);
	return condition;
}

static Condition *
match_boolean_test(const ScanSubject *subject, BooleanTest *clause)
{
	if (clause->booltesttype != IS_TRUE && clause->booltesttype != IS_FALSE)
		return NULL;
	return match_boolean(subject, clause->arg, clause->booltesttype == IS_TRUE);
}

/* One column of a row comparison. A tie there is left to later columns, so it includes equality. */
static Condition *
match_row_member(const ScanSubject *subject, RowCompareExpr *clause, int member)
{
	Operation operation = {list_nth_oid(clause->opnos, member),
						   list_nth_oid(clause->inputcollids, member),
						   list_nth(clause->largs, member), list_nth(clause->rargs, member)};
	Condition *condition = match_operation(subject, &operation);

	if (condition == NULL || !test_is_inequality(condition->comparison.test))
		return NULL;
	condition->comparison.test =
		test_is_greater(condition->comparison.test) ? TEST_GREATER_EQUAL : TEST_LESS_EQUAL;
	condition->exact = false;
	return condition;
}

/* Does "next" test the key column that lies "distance" after that of "first", in the same sense? */
static bool
extends_bound(const KeyLayout *layout, const Comparison *first, const Comparison *next,
			  int distance)
{
	return next->position == first->position + distance && next->position < layout->ncolumns &&
		   next->test == first->test &&
		   position_descends(layout, next->position) == position_descends(layout, first->position);
}

static Condition *
match_row_comparison(const ScanSubject *subject, RowCompareExpr *clause)
{
	Condition *first = match_row_member(subject, clause, 0);

	for (int member = 1; first != NULL && member < list_length(clause->opnos); member++)
	{
		Condition *next = match_row_member(subject, clause, member);

		if (next == NULL ||
			!extends_bound(&subject->layout, &first->comparison, &next->comparison, member))
			break;
		next->comparison.use = USE_BOUND_TAIL;
		first->tail = lappend(first->tail, next);
	}
	return first;
}

static Condition *
match_clause(const ScanSubject *subject, Expr *clause)
{
	/* An index can hold the outcome of a whole clause, whatever its form. */
	if (subject->index != NULL && subject_key_position(subject, clause) != POSITION_OUTSIDE_KEY)
		return match_boolean(subject, clause, true);

	switch (nodeTag(clause))
	{
		case T_OpExpr:
			return match_operator(subject, (OpExpr *) clause);
		case T_ScalarArrayOpExpr:
			return match_any(subject, (ScalarArrayOpExpr *) clause);
		case T_NullTest:
			return match_null_test(subject, (NullTest *) clause);
		case T_BooleanTest:
			return match_boolean_test(subject, (BooleanTest *) clause);
		case T_RowCompareExpr:
			return match_row_comparison(subject, (RowCompareExpr *) clause);
		default:
			if (is_notclause(clause))
				return match_boolean(subject, get_notclausearg(clause), false);
			return match_boolean(subject, clause, true);
	}
}

static Condition *
find_equality(const ScanSubject *subject, Expr *arm, int position)
{
	ListCell *cell;

	foreach(cell, make_ands_implicit(arm))
	{
		Condition *condition = match_clause(subject, lfirst(cell));

		if (condition != NULL && condition->comparison.position == position &&
			condition->comparison.test == TEST_EQUAL)
			return condition;
	}
	return NULL;
}

/* NULL if the elements' type has no array type. */
static Expr *
make_array(List *elements)
{
	ArrayExpr *array = makeNode(ArrayExpr);

	array->element_typeid = exprType(linitial(elements));
	array->array_typeid = get_array_type(array->element_typeid);
	array->array_collid = get_typcollation(array->element_typeid);
	array->elements = elements;
	array->location = -1;
	if (!OidIsValid(array->array_typeid))
		return NULL;
	return (Expr *) eval_const_expressions(NULL, (Node *) array);
}

/* If every arm of an OR gives a key column a value, the column is one of those values. */
static Condition *
match_alternatives(const ScanSubject *subject, List *arms, int position)
{
	Condition *first = NULL;
	List *values = NIL;
	ListCell *cell;

	foreach(cell, arms)
	{
		Condition *equality = find_equality(subject, lfirst(cell), position);

		if (equality == NULL)
			return NULL;
		if (first == NULL)
			first = equality;
		if (exprType((Node *) equality->value) != exprType((Node *) first->value))
			return NULL;
		values = lappend(values, equality->value);
	}
	if (first == NULL)
		return NULL;

	turn_into_any(&first->comparison);
	first->value = make_array(values);
	first->exact = false;
	return first->value ? first : NULL;
}

static List *
append_condition(List *conditions, Condition *condition, RestrictInfo *source)
{
	if (condition == NULL)
		return conditions;
	condition->source = source;
	return lappend(conditions, condition);
}

List *
conditions_of_clause(const ScanSubject *subject, RestrictInfo *clause)
{
	List *conditions = NIL;

	if (clause->pseudoconstant || !restriction_is_securely_promotable(clause, subject->rel))
		return NIL;
	if (!is_orclause(clause->clause))
		return append_condition(NIL, match_clause(subject, clause->clause), clause);

	for (int position = 0; position < subject->layout.ncolumns; position++)
	{
		List *arms = ((BoolExpr *) clause->clause)->args;

		conditions =
			append_condition(conditions, match_alternatives(subject, arms, position), clause);
	}
	return conditions;
}
