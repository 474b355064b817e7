/*
 * key_types.h
 *	  Which SQL types can be part of a key.
 */
#ifndef WIDECOL_KEY_TYPES_H
#define WIDECOL_KEY_TYPES_H

#include "access/tupdesc.h"

#include "format/key.h"

/* Looks through domains. KEY_UNSUPPORTED if values of the type cannot be encoded. */
extern KeyKind key_kind_of_type(Oid type);

/* Raises an error that names the column if its type or collation cannot be encoded. */
extern KeyKind key_kind_of_attribute(Form_pg_attribute attribute);

/* Adds to an error being raised the hint that lists the types which can be encoded. */
extern int errhint_key_types(void);

/* Are these values varlenas, which must be detoasted before they are encoded? */
static inline bool
key_kind_is_varlena(KeyKind kind)
{
	return kind == KEY_BYTES || kind == KEY_BPCHAR || kind == KEY_NUMERIC || kind == KEY_INET;
}

/* Are two values equal under this collation only if their key bytes are? */
extern bool key_collation_equates_as_sql(Oid collation);

/* Is the order of the key bytes the order that SQL gives these values under this collation? */
extern bool key_kind_sorts_as_sql(KeyKind kind, Oid collation);

#endif
