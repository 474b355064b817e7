/*
 * zones.c
 *	  Turns comparisons into the filters by which a scan skips row groups.
 */
#include "postgres.h"

#include "scan/operand.h"
#include "scan/zones.h"

bool
zones_can_apply(const Comparison *comparison)
{
	if (comparison->test != TEST_EQUAL && !test_is_inequality(comparison->test))
		return false;

	switch (comparison->kind)
	{
		case KEY_INT2:
		case KEY_INT4:
		case KEY_INT8:
		case KEY_FLOAT4:
		case KEY_FLOAT8:
		case KEY_DATE:
		case KEY_TIME:
		case KEY_TIMESTAMP:
			return true;
		default:
			return false;
	}
}

static int64
rank_of(const Operand *operand)
{
	if (operand->kind == KEY_FLOAT4)
		return zone_rank(COLUMN_FLOAT4, operand->value);
	return zone_rank(operand->kind == KEY_FLOAT8 ? COLUMN_FLOAT8 : COLUMN_INTEGER, operand->value);
}

static void
narrow(Zone *zone, const Comparison *comparison, NullableDatum value)
{
	Test test = comparison->test;
	Operand operand;
	int64 rank;

	if (value.isnull)
	{
		*zone = EMPTY_ZONE;
		return;
	}
	operand = operand_convert(comparison, value.value);
	rank = rank_of(&operand);
	if (test != TEST_EQUAL)
		test = operand_adjust_test(&operand, test);

	if ((test == TEST_EQUAL && operand.excess != 0) ||
		(test == TEST_GREATER && rank == PG_INT64_MAX) ||
		(test == TEST_LESS && rank == PG_INT64_MIN))
	{
		*zone = EMPTY_ZONE;
		return;
	}
	if (test == TEST_EQUAL || test_is_greater(test))
		zone->min = Max(zone->min, rank + (test == TEST_GREATER));
	if (!test_is_greater(test))
		zone->max = Min(zone->max, rank - (test == TEST_LESS));
}

int
zones_build(const Comparison *comparisons, const NullableDatum *values, int ncomparisons,
			ZoneFilter *filters)
{
	int nfilters = 0;

	for (int i = 0; i < ncomparisons; i++)
	{
		ZoneFilter *filter = filters;

		if (comparisons[i].use != USE_ZONE)
			continue;

		while (filter < filters + nfilters && filter->attnum != comparisons[i].attnum)
			filter++;
		if (filter == filters + nfilters)
			filters[nfilters++] = (ZoneFilter) {comparisons[i].attnum,
												comparisons[i].kind == KEY_FLOAT4 ||
													comparisons[i].kind == KEY_FLOAT8,
												{PG_INT64_MIN, PG_INT64_MAX}};
		narrow(&filter->zone, &comparisons[i], values[i]);
	}
	return nfilters;
}
