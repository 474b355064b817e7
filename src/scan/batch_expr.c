/*
 * batch_expr.c
 *	  Evaluates an expression of a scan for a batch of rows.
 *
 * A plain column is used as it was decoded. An expression of one column is evaluated about once for
 * each different Datum, and decoding gives all the repeats of a string the same one. That makes
 * =, IN and LIKE on a column of few values cheap, whatever its type and collation.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/expandeddatum.h"
#include "utils/lsyscache.h"

#include "format/chunk.h"
#include "scan/batch_expr.h"
#include "table/row.h"

#define MEMO_BITS 6

struct BatchExpr
{
	ScanState *scan;
	int attnum; /* of the only column that it reads, or 0 */

	/* NULL for a plain column. */
	ExprState *state;
	ColumnSet *columns;
	int16 length;
	bool by_value;

	Vector result; /* allocated when first needed */
	Vector input;
};

bool
batch_expr_is_possible(Node *expression)
{
	return !contain_volatile_functions(expression) && !contain_subplans(expression) &&
		   !expression_returns_set(expression);
}

BatchExpr *
batch_expr_of_column(ScanState *scan, int attnum)
{
	BatchExpr *result = palloc(sizeof(BatchExpr));

	*result = (BatchExpr) {.scan = scan, .attnum = attnum};
	return result;
}

BatchExpr *
batch_expr_create(ScanState *scan, Expr *expression)
{
	TupleDesc descriptor = RelationGetDescr(scan->ss_currentRelation);
	Bitmapset *used = NULL;
	BatchExpr *result;
	bool *wanted;
	int only;

	while (IsA(expression, RelabelType))
		expression = ((RelabelType *) expression)->arg;
	if (IsA(expression, Var) && ((Var *) expression)->varattno > 0)
		return batch_expr_of_column(scan, ((Var *) expression)->varattno);

	pull_varattnos((Node *) expression, ((Scan *) scan->ps.plan)->scanrelid, &used);
	wanted = palloc0(descriptor->natts);
	column_flags_add(descriptor, used, wanted);
	result = batch_expr_of_column(scan, 0);
	if (bms_get_singleton_member(used, &only))
		result->attnum = Max(only + FirstLowInvalidHeapAttributeNumber, 0);
	result->state = ExecInitExpr(expression, &scan->ps);
	result->columns = column_set_create(descriptor, wanted);
	get_typlenbyval(exprType((Node *) expression), &result->length, &result->by_value);
	return result;
}

static Vector
room_in(Vector *vector, const BatchExpr *expression)
{
	if (vector->values == NULL)
	{
		vector->values = MemoryContextAlloc(expression->scan->ps.state->es_query_cxt,
											MAX_BLOCK_ENTRIES * (sizeof(Datum) + sizeof(bool)));
		vector->nulls = (bool *) (vector->values + MAX_BLOCK_ENTRIES);
	}
	return *vector;
}

static Vector
read_column(BatchExpr *expression, const Selection *batch)
{
	TupleDesc descriptor = RelationGetDescr(expression->scan->ss_currentRelation);
	const EntryBlock *block = batch->block;
	const uint16 *rows = batch->rows;
	int attnum = expression->attnum;
	int count = batch->count;
	Vector stored;
	Vector dense;

	if (attnum > block->natts || TupleDescAttr(descriptor, attnum - 1)->atthasmissing)
	{
		dense = room_in(&expression->input, expression);
		for (int i = 0; i < count; i++)
			dense.values[i] = row_value(descriptor, block, rows[i], attnum, &dense.nulls[i]);
		return dense;
	}

	stored = block->vectors[COLUMN_OF_ATTNUM(attnum)];
	if (rows[count - 1] - rows[0] == count - 1)
		return (Vector) {stored.values + rows[0], stored.nulls + rows[0]};
	dense = room_in(&expression->input, expression);
	for (int i = 0; i < count; i++)
	{
		dense.values[i] = stored.values[rows[i]];
		dense.nulls[i] = stored.nulls[rows[i]];
	}
	return dense;
}

static Datum
evaluate_row(const BatchExpr *expression, const EntryBlock *block, int row, bool *isnull)
{
	ScanState *scan = expression->scan;
	ExprContext *context = scan->ps.ps_ExprContext;
	Datum value;

	context->ecxt_scantuple = scan->ss_ScanTupleSlot;
	row_store(context->ecxt_scantuple, scan->ss_currentRelation, block, row, expression->columns);
	value = ExecEvalExprSwitchContext(expression->state, context, isnull);
	if (expression->by_value)
		return storable_by_value(value, expression->length);
	return MakeExpandedObjectReadOnly(value, *isnull, expression->length);
}

static void
evaluate_distinct(BatchExpr *expression, const Selection *batch, Vector result)
{
	Vector input = read_column(expression, batch);
	int16 memo[1 << MEMO_BITS]; /* a row that has been evaluated, or -1 */

	memset(memo, -1, sizeof(memo));
	for (int i = 0; i < batch->count; i++)
	{
		int16 *known = &memo[(input.values[i] * HASH_MULTIPLIER) >> (64 - MEMO_BITS)];

		if (*known >= 0 && input.values[*known] == input.values[i] &&
			input.nulls[*known] == input.nulls[i])
		{
			result.values[i] = result.values[*known];
			result.nulls[i] = result.nulls[*known];
			continue;
		}
		result.values[i] = evaluate_row(expression, batch->block, batch->rows[i], &result.nulls[i]);
		*known = (int16) i;
	}
}

Vector
batch_expr_evaluate(BatchExpr *expression, const Selection *batch)
{
	Vector result;

	if (expression->state == NULL)
		return read_column(expression, batch);

	result = room_in(&expression->result, expression);
	if (expression->attnum > 0)
		evaluate_distinct(expression, batch, result);
	else
		for (int i = 0; i < batch->count; i++)
			result.values[i] =
				evaluate_row(expression, batch->block, batch->rows[i], &result.nulls[i]);
	return result;
}
