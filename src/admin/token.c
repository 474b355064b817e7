/*
 * token.c
 *	  The SQL function widecol.token.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "fmgr.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "base/compat.h"
#include "format/key.h"
#include "table/key_types.h"

/* What one call site passes: each argument's type, or the element type of a VARIADIC array. */
typedef struct CallSite
{
	bool passes_array;
	Oid types[MAX_KEY_COLUMNS];
	KeyColumn columns[MAX_KEY_COLUMNS];
	int16 element_length;
	bool element_by_value;
	char element_align;
} CallSite;

SQL_FUNCTION(widecol_token);

static void
check_column_count(int ncolumns)
{
	if (ncolumns < 1 || ncolumns > MAX_KEY_COLUMNS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot compute the token of %d values", ncolumns),
				errhint("A partition key has between 1 and %d columns.", MAX_KEY_COLUMNS));
}

static void
describe_column(CallSite *site, int position, Oid type)
{
	KeyKind kind;

	if (!OidIsValid(type))
		ereport(ERROR, errcode(ERRCODE_INDETERMINATE_DATATYPE),
				errmsg("could not determine data type of argument %d", position + 1));

	kind = type == UNKNOWNOID ? KEY_BYTES : key_kind_of_type(type);
	if (kind == KEY_UNSUPPORTED)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot compute the token of a value of type %s", format_type_be(type)),
				errhint_key_types());
	site->types[position] = type;
	site->columns[position].kind = kind;
}

static void
describe_array(CallSite *site, Oid array_type)
{
	Oid type = get_base_element_type(array_type);

	for (int i = 0; i < MAX_KEY_COLUMNS; i++)
		describe_column(site, i, type);
	get_typlenbyvalalign(type, &site->element_length, &site->element_by_value,
						 &site->element_align);
}

static CallSite *
describe_call(FunctionCallInfo fcinfo)
{
	FmgrInfo *function = fcinfo->flinfo;
	CallSite *site = MemoryContextAllocZero(function->fn_mcxt, sizeof(CallSite));

	check_column_count(PG_NARGS());
	site->passes_array = get_fn_expr_variadic(function);
	if (site->passes_array)
		describe_array(site, get_fn_expr_argtype(function, 0));
	else
	{
		for (int i = 0; i < PG_NARGS(); i++)
			describe_column(site, i, get_fn_expr_argtype(function, i));
	}
	return site;
}

/* Detoasts the values in place. */
static int64
token_of_values(const CallSite *site, int ncolumns, Datum *values, const bool *nulls)
{
	for (int i = 0; i < ncolumns; i++)
	{
		if (nulls[i])
			continue;
		if (site->types[i] == UNKNOWNOID)
			values[i] = CStringGetTextDatum(DatumGetCString(values[i]));
		else if (key_kind_is_varlena(site->columns[i].kind))
			values[i] = PointerGetDatum(PG_DETOAST_DATUM_PACKED(values[i]));
	}
	return key_token(site->columns, ncolumns, values, nulls);
}

static int64
token_of_array(const CallSite *site, ArrayType *array)
{
	Datum *values;
	bool *nulls;
	int ncolumns;

	deconstruct_array(array, ARR_ELEMTYPE(array), site->element_length, site->element_by_value,
					  site->element_align, &values, &nulls, &ncolumns);
	check_column_count(ncolumns);
	return token_of_values(site, ncolumns, values, nulls);
}

static int64
token_of_arguments(const CallSite *site, FunctionCallInfo fcinfo)
{
	Datum values[MAX_KEY_COLUMNS];
	bool nulls[MAX_KEY_COLUMNS];
	int ncolumns = PG_NARGS();

	for (int i = 0; i < ncolumns; i++)
	{
		values[i] = PG_GETARG_DATUM(i);
		nulls[i] = PG_ARGISNULL(i);
	}
	return token_of_values(site, ncolumns, values, nulls);
}

/* Not strict: a table with no primary key stores rows whose partition columns are NULL. */
Datum
widecol_token(PG_FUNCTION_ARGS)
{
	const CallSite *site;

	if (fcinfo->flinfo->fn_extra == NULL)
		fcinfo->flinfo->fn_extra = describe_call(fcinfo);
	site = fcinfo->flinfo->fn_extra;

	if (!site->passes_array)
		PG_RETURN_INT64(token_of_arguments(site, fcinfo));
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	PG_RETURN_INT64(token_of_array(site, PG_GETARG_ARRAYTYPE_P(0)));
}
