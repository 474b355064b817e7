/*
 * kernels.c
 *	  Loops that do the work of the commonest aggregates' transition functions.
 *
 * Integers of every width come sign-extended. NaN, infinity and any risk of overflow are left to
 * PostgreSQL's own functions, so results and errors are theirs.
 */
#include "postgres.h"

#include <math.h>

#include "common/int.h"
#include "utils/array.h"
#include "utils/fmgroids.h"

#include "aggregate/kernels.h"

/* Separate sums, so that additions need not wait for each other and fill a vector register. */
#define LANES 4

/* Below this, neither a sum of floats nor a sum of their squares can overflow. */
#define SAFE_MAGNITUDE 1e100

static inline double
as_double(Datum value)
{
	double number;

	memcpy(&number, &value, sizeof(number));
	return number;
}

static bool
add_to_bigint(NullableDatum *state, int64 addend)
{
	int64 sum = addend;

	if (!state->isnull && pg_add_s64_overflow(DatumGetInt64(state->value), addend, &sum))
		return false;
	*state = (NullableDatum) {Int64GetDatum(sum), false};
	return true;
}

static bool
count_values(NullableDatum *state, const Datum *values, int count)
{
	return add_to_bigint(state, count);
}

static int64
total_of_integers(const Datum *values, int count)
{
	int64 sum = 0;

	for (int i = 0; i < count; i++)
		sum += (int64) values[i];
	return sum;
}

static bool
sum_integers(NullableDatum *state, const Datum *values, int count)
{
	return add_to_bigint(state, total_of_integers(values, count));
}

/* The state is an array of the count and the sum. */
static bool
average_integers(NullableDatum *state, const Datum *values, int count)
{
	int64 *totals = (int64 *) ARR_DATA_PTR((ArrayType *) DatumGetPointer(state->value));

	totals[0] += count;
	totals[1] += total_of_integers(values, count);
	return true;
}

/* Sums begin at -0, which is what keeps a sum of -0 negative. */
static inline bool
total_of_floats(const Datum *values, int count, double *total)
{
	double sums[LANES] = {-0.0, -0.0, -0.0, -0.0};
	double magnitudes[LANES] = {0};
	int i = 0;

	for (; i + LANES <= count; i += LANES)
		for (int lane = 0; lane < LANES; lane++)
		{
			sums[lane] += as_double(values[i + lane]);
			magnitudes[lane] += fabs(as_double(values[i + lane]));
		}
	for (; i < count; i++)
	{
		sums[0] += as_double(values[i]);
		magnitudes[0] += fabs(as_double(values[i]));
	}
	*total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
	return (magnitudes[0] + magnitudes[1]) + (magnitudes[2] + magnitudes[3]) < SAFE_MAGNITUDE;
}

static bool
sum_floats(NullableDatum *state, const Datum *values, int count)
{
	double total;

	if (!total_of_floats(values, count, &total))
		return false;
	*state = (NullableDatum) {
		Float8GetDatum(state->isnull ? total : as_double(state->value) + total), false};
	return true;
}

/* The state is an array of the count, the sum, and a sum of squares that an average never reads. */
static bool
average_floats(NullableDatum *state, const Datum *values, int count)
{
	double *totals = (double *) ARR_DATA_PTR((ArrayType *) DatumGetPointer(state->value));
	double total;

	if (!total_of_floats(values, count, &total) || !(fabs(totals[1]) < SAFE_MAGNITUDE))
		return false;
	totals[0] += count;
	totals[1] += total;
	return true;
}

static pg_attribute_always_inline bool
extreme_integer(NullableDatum *state, const Datum *values, int count, bool greatest)
{
	int64 best = (int64) (state->isnull ? values[0] : state->value);

	for (int i = 0; i < count; i++)
		best = greatest ? Max(best, (int64) values[i]) : Min(best, (int64) values[i]);
	*state = (NullableDatum) {(Datum) best, false};
	return true;
}

static bool
least_integer(NullableDatum *state, const Datum *values, int count)
{
	return extreme_integer(state, values, count, false);
}

static bool
greatest_integer(NullableDatum *state, const Datum *values, int count)
{
	return extreme_integer(state, values, count, true);
}

static pg_attribute_always_inline double
better_float(double a, double b, bool greatest)
{
	return greatest ? Max(a, b) : Min(a, b);
}

/* A sum is NaN if any of its terms is. */
static pg_attribute_always_inline bool
extreme_float(NullableDatum *state, const Datum *values, int count, bool greatest)
{
	double first = as_double(state->isnull ? values[0] : state->value);
	double best[LANES] = {first, first, first, first};
	double sums[LANES] = {first};
	int i = 0;

	for (; i + LANES <= count; i += LANES)
		for (int lane = 0; lane < LANES; lane++)
		{
			best[lane] = better_float(best[lane], as_double(values[i + lane]), greatest);
			sums[lane] += as_double(values[i + lane]);
		}
	for (; i < count; i++)
	{
		best[0] = better_float(best[0], as_double(values[i]), greatest);
		sums[0] += as_double(values[i]);
	}
	if (isnan((sums[0] + sums[1]) + (sums[2] + sums[3])))
		return false;

	for (int lane = 1; lane < LANES; lane++)
		best[0] = better_float(best[lane], best[0], greatest);
	*state = (NullableDatum) {Float8GetDatum(best[0]), false};
	return true;
}

static bool
least_float(NullableDatum *state, const Datum *values, int count)
{
	return extreme_float(state, values, count, false);
}

static bool
greatest_float(NullableDatum *state, const Datum *values, int count)
{
	return extreme_float(state, values, count, true);
}

Kernel
kernel_for(Oid aggregate)
{
	switch (aggregate)
	{
		case F_COUNT_:
		case F_COUNT_ANY:
			return count_values;
		case F_SUM_INT2:
		case F_SUM_INT4:
			return sum_integers;
		case F_AVG_INT2:
		case F_AVG_INT4:
			return average_integers;
		case F_SUM_FLOAT8:
			return sum_floats;
		case F_AVG_FLOAT8:
			return average_floats;
		case F_MIN_INT2:
		case F_MIN_INT4:
		case F_MIN_INT8:
		case F_MIN_DATE:
		case F_MIN_TIME:
		case F_MIN_TIMESTAMP:
		case F_MIN_TIMESTAMPTZ:
			return least_integer;
		case F_MAX_INT2:
		case F_MAX_INT4:
		case F_MAX_INT8:
		case F_MAX_DATE:
		case F_MAX_TIME:
		case F_MAX_TIMESTAMP:
		case F_MAX_TIMESTAMPTZ:
			return greatest_integer;
		case F_MIN_FLOAT8:
			return least_float;
		case F_MAX_FLOAT8:
			return greatest_float;
		default:
			return NULL;
	}
}
