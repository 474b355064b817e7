/*
 * cql_decimal.h
 *	  A numeric as CQL serializes a decimal.
 */
#ifndef WIDECOL_CQL_DECIMAL_H
#define WIDECOL_CQL_DECIMAL_H

#include "format/canonical.h"

/* The room that cql_decimal_write needs. */
extern size_t cql_decimal_room(const Decimal *decimal);

/* The result lies within "buffer", which is aligned for uint32. */
extern Bytes cql_decimal_write(const Decimal *decimal, void *buffer);

#endif
