/*
 * operand.c
 *	  Brings the value in a comparison to its column's type, without changing the outcome.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/date.h"
#include "utils/timestamp.h"

#include "scan/operand.h"
#include "table/key_types.h"

static bool
is_integer(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

static bool
is_float(Oid type)
{
	return type == FLOAT4OID || type == FLOAT8OID;
}

static bool
is_string(Oid type)
{
	return type == TEXTOID || type == NAMEOID;
}

/*
 * SQL compares two date and time types in the wider one. Where that widens the column, the order
 * of its keys may not hold: local times repeat and skip.
 */
static bool
widens_to_timestamp(Oid column_type, Oid value_type)
{
	if (column_type == TIMESTAMPTZOID)
		return value_type == DATEOID || value_type == TIMESTAMPOID;
	return column_type == TIMESTAMPOID && value_type == DATEOID;
}

bool
operand_is_convertible(Oid column_type, Oid value_type)
{
	return column_type == value_type || (is_integer(column_type) && is_integer(value_type)) ||
		   (is_float(column_type) && is_float(value_type)) ||
		   (is_string(column_type) && is_string(value_type)) ||
		   widens_to_timestamp(column_type, value_type);
}

static Operand
convert_integer(KeyKind kind, Oid value_type, Datum value)
{
	int64 given = value_type == INT2OID   ? DatumGetInt16(value)
				  : value_type == INT4OID ? DatumGetInt32(value)
										  : DatumGetInt64(value);
	int64 max = kind == KEY_INT2 ? PG_INT16_MAX : kind == KEY_INT4 ? PG_INT32_MAX : PG_INT64_MAX;
	int64 nearest = Max(Min(given, max), -max - 1);
	Datum converted = kind == KEY_INT8 ? Int64GetDatum(nearest) : Int32GetDatum((int32) nearest);

	return (Operand) {converted, kind, (given > nearest) - (given < nearest)};
}

static Operand
narrow_float(float8 given)
{
	float4 nearest = (float4) given;

	return (Operand) {Float4GetDatum(nearest), KEY_FLOAT4, (given > nearest) - (given < nearest)};
}

static Operand
convert_timestamp(Oid column_type, Oid value_type, Datum value)
{
	Timestamp converted;
	int overflow;

	if (value_type == TIMESTAMPOID)
		converted = timestamp2timestamptz_opt_overflow(DatumGetTimestamp(value), &overflow);
	else if (column_type == TIMESTAMPOID)
		converted = date2timestamp_opt_overflow(DatumGetDateADT(value), &overflow);
	else
		converted = date2timestamptz_opt_overflow(DatumGetDateADT(value), &overflow);

	/* An overflow gives an infinity, which the given value falls just short of. */
	return (Operand) {TimestampGetDatum(converted), KEY_TIMESTAMP, -overflow};
}

Operand
operand_convert(const Comparison *comparison, Datum value)
{
	Oid column_type = comparison->column_type;
	Oid value_type = comparison->value_type;
	KeyKind kind = comparison->kind;

	if (is_integer(column_type))
		return convert_integer(kind, value_type, value);
	if (column_type == FLOAT4OID && value_type == FLOAT8OID)
		return narrow_float(DatumGetFloat8(value));
	if (column_type == FLOAT8OID && value_type == FLOAT4OID)
		return (Operand) {Float8GetDatum(DatumGetFloat4(value)), kind, 0};
	if (widens_to_timestamp(column_type, value_type))
		return convert_timestamp(column_type, value_type, value);

	/* Names and text have the same keys and tokens, so each is read as what it is. */
	if (is_string(value_type))
		kind = value_type == NAMEOID ? KEY_NAME : KEY_BYTES;
	if (key_kind_is_varlena(kind))
		value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(value));
	return (Operand) {value, kind, 0};
}

Test
operand_adjust_test(const Operand *operand, Test test)
{
	if (operand->excess > 0)
		return test_is_greater(test) ? TEST_GREATER : TEST_LESS_EQUAL;
	if (operand->excess < 0)
		return test_is_greater(test) ? TEST_GREATER_EQUAL : TEST_LESS;
	return test;
}
