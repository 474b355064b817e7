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

/* Is the order of the key bytes the order that SQL gives these values under this collation? */
extern bool key_kind_sorts_as_sql(KeyKind kind, Oid collation);

#endif
