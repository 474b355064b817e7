/*
 * locate.c
 *	  widecol.locate: where one partition of a table lies.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "admin/access.h"
#include "base/compat.h"
#include "table/key_types.h"
#include "table/table.h"

SQL_FUNCTION(widecol_locate);

/* Converts a value as INSERT would, since the token depends on the column's type. */
static Datum
assign_to_column(Form_pg_attribute column, Oid type, Datum value, bool *isnull)
{
	int16 length;
	bool by_value;
	Node *expression;

	get_typlenbyval(type, &length, &by_value);
	expression = (Node *) makeConst(type, -1, InvalidOid, length, value, *isnull, by_value);
	expression = coerce_to_target_type(NULL, expression, type, column->atttypid, column->atttypmod,
									   COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);
	if (expression == NULL)
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("column \"%s\" is of type %s but the value is of type %s",
							   NameStr(column->attname), format_type_be(column->atttypid),
							   format_type_be(type)),
						errhint("Cast the value.")));
	assign_expr_collations(NULL, expression);
	return ExecEvalExpr(ExecInitExpr(expression_planner((Expr *) expression), NULL),
						CreateStandaloneExprContext(), isnull);
}

static int64
token_of_arguments(FunctionCallInfo fcinfo, Relation relation, const KeyLayout *layout)
{
	Datum *values;
	bool *nulls;
	Oid *types;
	int count = extract_variadic_args(fcinfo, 1, false, &values, &types, &nulls);

	if (count != layout->npartition)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg_plural("the partition key of table \"%s\" has %d column",
									  "the partition key of table \"%s\" has %d columns",
									  layout->npartition, RelationGetRelationName(relation),
									  layout->npartition),
						errhint("Give one value for each, in the order of partition_key.")));

	for (int i = 0; i < count; i++)
	{
		const KeyColumn *column = &layout->columns[i];

		values[i] = assign_to_column(TupleDescAttr(RelationGetDescr(relation), column->attnum - 1),
									 types[i], values[i], &nulls[i]);
		if (!nulls[i] && key_kind_is_varlena(column->kind))
			values[i] = PointerGetDatum(PG_DETOAST_DATUM_PACKED(values[i]));
	}
	return key_token(layout->columns, count, values, nulls);
}

static Datum
describe_token(FunctionCallInfo fcinfo, const Ring *ring, int64 token)
{
	int range = ring_find_token(ring, token);
	Datum values[] = {Int64GetDatum(token), Int64GetDatum(ring_first_token(ring, range)),
					  Int64GetDatum(ring_last_token(ring, range)),
					  Int32GetDatum(ring_owner(ring, range))};
	bool nulls[lengthof(values)] = {0};
	TupleDesc descriptor;

	if (get_call_result_type(fcinfo, NULL, &descriptor) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(descriptor), values, nulls));
}

Datum
widecol_locate(PG_FUNCTION_ARGS)
{
	Relation relation;
	const Ring *ring;
	Datum result;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	relation = open_wide_table(PG_GETARG_OID(0), RIGHT_SELECT);
	ring = wide_table_get(relation)->ring;
	result = describe_token(fcinfo, ring, token_of_arguments(fcinfo, relation, &ring->layout));
	relation_close(relation, NoLock);
	return result;
}
