/*
 * zone.h
 *	  The least and greatest value of a column in a row group, which let a scan skip the group.
 */
#ifndef WIDECOL_ZONE_H
#define WIDECOL_ZONE_H

#include "format/column.h"

/* Both ends are inclusive, and are ranks as zone_rank gives them. */
typedef struct Zone
{
	int64 min;
	int64 max;
} Zone;

#define EMPTY_ZONE ((Zone) {PG_INT64_MAX, PG_INT64_MIN})

/* A scan has no use for rows whose column is NULL or outside the zone. */
typedef struct ZoneFilter
{
	int attnum;
	bool is_float;
	Zone zone;
} ZoneFilter;

static inline bool
zone_applies(ColumnClass class)
{
	return class == COLUMN_INTEGER || class == COLUMN_FLOAT4 || class == COLUMN_FLOAT8;
}

/* Orders floats of either width as SQL does, and anything else as a signed integer. */
static inline int64
zone_rank(ColumnClass class, Datum value)
{
	double number;
	int64 bits;
	int64 sign;

	if (class == COLUMN_INTEGER)
		return (int64) value;

	number = class == COLUMN_FLOAT4 ? DatumGetFloat4(value) : DatumGetFloat8(value);
	memcpy(&bits, &number, sizeof(bits));
	sign = bits >> 63;
	bits &= PG_INT64_MAX;

	/* No branch depends on the sign. The bits of a NaN are above those of infinity. */
	return bits > INT64CONST(0x7FF0000000000000) ? PG_INT64_MAX : (bits ^ sign) - sign;
}

#endif
