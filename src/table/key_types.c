/*
 * key_types.c
 *	  Which SQL types can be part of a key.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/pg_locale.h"

#include "base/compat.h"
#include "table/key_types.h"

static const struct
{
	Oid type;
	KeyKind kind;
} builtin_kinds[] = {
	{INT4OID, KEY_INT4},
	{INT8OID, KEY_INT8},
	{TEXTOID, KEY_BYTES},
	{UUIDOID, KEY_UUID},
	{TIMESTAMPTZOID, KEY_TIMESTAMP},
	{TIMESTAMPOID, KEY_TIMESTAMP},
	{DATEOID, KEY_DATE},
	{VARCHAROID, KEY_BYTES},
	{BYTEAOID, KEY_BYTES},
	{BPCHAROID, KEY_BPCHAR},
	{BOOLOID, KEY_BOOL},
	{INT2OID, KEY_INT2},
	{FLOAT4OID, KEY_FLOAT4},
	{FLOAT8OID, KEY_FLOAT8},
	{NUMERICOID, KEY_NUMERIC},
	{TIMEOID, KEY_TIME},
	{TIMETZOID, KEY_TIMETZ},
	{INTERVALOID, KEY_INTERVAL},
	{INETOID, KEY_INET},
	{CIDROID, KEY_INET},
	{OIDOID, KEY_OID},
	{CHAROID, KEY_CHAR},
	{NAMEOID, KEY_NAME},
	{MONEYOID, KEY_MONEY},
	{MACADDROID, KEY_MACADDR},
	{MACADDR8OID, KEY_MACADDR8},
	{PG_LSNOID, KEY_LSN},
};

static KeyKind
builtin_kind(Oid type)
{
	for (int i = 0; i < lengthof(builtin_kinds); i++)
	{
		if (builtin_kinds[i].type == type)
			return builtin_kinds[i].kind;
	}
	return KEY_UNSUPPORTED;
}

KeyKind
key_kind_of_type(Oid type)
{
	KeyKind kind = builtin_kind(type);

	if (kind != KEY_UNSUPPORTED || !OidIsValid(type))
		return kind;
	type = getBaseType(type);
	return type_is_enum(type) ? KEY_ENUM : builtin_kind(type);
}

int
errhint_key_types(void)
{
	return errhint("A key can hold numbers, booleans, strings, bytea, uuid, dates, times, "
				   "intervals, network addresses, enums, and domains over these.");
}

KeyKind
key_kind_of_attribute(Form_pg_attribute attribute)
{
	KeyKind kind = key_kind_of_type(attribute->atttypid);

	if (kind == KEY_UNSUPPORTED)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("column \"%s\" of type %s cannot be part of a widecol table's key",
					   NameStr(attribute->attname), format_type_be(attribute->atttypid)),
				errhint_key_types());

	if (attribute->attgenerated == ATTRIBUTE_GENERATED_VIRTUAL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("virtual generated column \"%s\" cannot be part of a widecol table's key",
					   NameStr(attribute->attname)),
				errhint("Declare the column STORED."));

	if (!key_collation_equates_as_sql(attribute->attcollation))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("column \"%s\" with nondeterministic collation \"%s\" cannot be part of a "
					   "widecol table's key",
					   NameStr(attribute->attname), get_collation_name(attribute->attcollation)),
				errdetail("Keys are compared by their bytes."),
				errhint("Use a deterministic collation, and store the values in a normal form, "
						"such as lower case."));
	return kind;
}

bool
key_collation_equates_as_sql(Oid collation)
{
	return !OidIsValid(collation) || collation == DEFAULT_COLLATION_OID ||
		   get_collation_isdeterministic(collation);
}

bool
key_kind_sorts_as_sql(KeyKind kind, Oid collation)
{
	switch (kind)
	{
		case KEY_UNSUPPORTED:
		case KEY_ENUM:
			return false;
		case KEY_BYTES:
		case KEY_BPCHAR:
		case KEY_NAME:
			/* Of these, only bytea has no collation. */
			return !OidIsValid(collation) || compat_collation_is_c(collation);
		default:
			return true;
	}
}
