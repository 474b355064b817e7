/*
 * column_test.c
 *	  Checks that chunks read back exactly, are as small as expected, and are safe when damaged.
 *
 * Usage: column_test [number of seeds [first seed]]. Prints TAP.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "format/column.h"
#include "format/integers.h"

#define DAMAGED_COPIES 12

static const ColumnType integer_type = {COLUMN_INTEGER, 8, 0};
static const ColumnType float4_type = {COLUMN_FLOAT4, 4, 0};
static const ColumnType float8_type = {COLUMN_FLOAT8, 8, 0};
static const ColumnType text_type = {COLUMN_VARLENA, 4, 0};
static const ColumnType uuid_type = {COLUMN_FIXED, 1, 16};

typedef struct Column
{
	ColumnType type;
	int nrows;
	Datum values[MAX_CHUNK_ROWS];
	bool nulls[MAX_CHUNK_ROWS];
} Column;

static int ntests;
static int nfailures;
static uint64 random_state;

/* A stand-in for a memory context, which also notes the largest request. */
static void *allocations[8 * MAX_CHUNK_ROWS];
static size_t nallocations;
static size_t largest_allocation;

void *
palloc(Size size)
{
	void *pointer = malloc(size);

	if (pointer == NULL || nallocations == lengthof(allocations))
		abort();
	largest_allocation = Max(largest_allocation, size);
	allocations[nallocations++] = pointer;
	return pointer;
}

static void **
find_allocation(const void *pointer)
{
	size_t i = nallocations - 1;

	while (allocations[i] != pointer)
		i--;
	return &allocations[i];
}

void *
repalloc(void *pointer, Size size)
{
	void **allocation = find_allocation(pointer);

	*allocation = realloc(pointer, size);
	if (*allocation == NULL)
		abort();
	return *allocation;
}

void
pfree(void *pointer)
{
	*find_allocation(pointer) = NULL;
	free(pointer);
}

static void
reset_memory(void)
{
	while (nallocations > 0)
		free(allocations[--nallocations]);
}

#ifdef USE_ASSERT_CHECKING
void
ExceptionalCondition(ASSERTION_PARAMETERS)
{
	fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
	abort();
}
#endif

static void
report(bool passed, const char *name)
{
	printf("%s %d - %s\n", passed ? "ok" : "not ok", ++ntests, name);
	fflush(stdout);
	nfailures += !passed;
	reset_memory();
}

/* SplitMix64. */
static uint64
random_word(void)
{
	uint64 word = random_state += UINT64CONST(0x9E3779B97F4A7C15);

	word = (word ^ (word >> 30)) * UINT64CONST(0xBF58476D1CE4E5B9);
	word = (word ^ (word >> 27)) * UINT64CONST(0x94D049BB133111EB);
	return word ^ (word >> 31);
}

static int
random_below(int limit)
{
	return (int) (random_word() % (uint64) limit);
}

static bool
one_in(int n)
{
	return random_below(n) == 0;
}

static uint64
random_bits(int width)
{
	return width == 0 ? 0 : random_word() >> (64 - width);
}

/* Between 1 and 2^max_bits, and as often small as large. */
static int
random_magnitude(int max_bits)
{
	return 1 + (int) random_bits(random_below(max_bits + 1));
}

static Datum
float_datum(ColumnType type, double number)
{
	return type.class == COLUMN_FLOAT4 ? Float4GetDatum((float4) number) : Float8GetDatum(number);
}

/* Letters drawn from an alphabet of the given size, so that a small one compresses. */
static void
fill_letters(char *bytes, size_t length, int alphabet)
{
	for (size_t i = 0; i < length; i++)
		bytes[i] = (char) random_below(alphabet);
}

static Datum
random_varlena(size_t length, bool short_header, int alphabet)
{
	char *value;

	short_header = short_header && length < VARATT_SHORT_MAX;
	value = palloc(length + (short_header ? VARHDRSZ_SHORT : VARHDRSZ));
	if (short_header)
		SET_VARSIZE_SHORT(value, length + VARHDRSZ_SHORT);
	else
		SET_VARSIZE(value, length + VARHDRSZ);
	fill_letters(VARDATA_ANY(value), length, alphabet);
	return PointerGetDatum(value);
}

static Datum
random_fixed(int width, int alphabet)
{
	char *value = palloc(width);

	fill_letters(value, width, alphabet);
	return PointerGetDatum(value);
}

static bool
is_by_reference(ColumnType type)
{
	return type.class == COLUMN_VARLENA || type.class == COLUMN_FIXED;
}

static size_t
datum_size(ColumnType type, Datum value)
{
	return type.class == COLUMN_FIXED ? type.width : VARSIZE_ANY(DatumGetPointer(value));
}

/* Noise, a trend or a walk, with an optional common factor and outliers. */
static void
generate_integers(Column *column)
{
	static const uint64 edges[] = {0, 1, PG_UINT64_MAX, PG_INT64_MAX, (uint64) PG_INT64_MIN};
	int noise_bits = random_below(one_in(2) ? 65 : 12);
	uint64 base = one_in(4) ? edges[random_below(lengthof(edges))] : random_bits(random_below(65));
	uint64 step = one_in(2) ? 0 : random_bits(random_below(30)) - 1000;
	uint64 factor = one_in(2) ? 1 : random_bits(random_below(40)) + 1;
	int outlier_odds = random_magnitude(12);
	bool walk = one_in(2);
	bool edge_outliers = one_in(2);
	uint64 level = 0;

	column->type = integer_type;
	for (int row = 0; row < column->nrows; row++)
	{
		uint64 noise = random_bits(noise_bits);

		level += step + (walk ? noise : 0);
		column->values[row] = base + (level + (walk ? 0 : noise)) * factor;
		if (one_in(outlier_odds) && edge_outliers)
			column->values[row] = edges[random_below(lengthof(edges))];
		else if (one_in(outlier_odds))
			level = random_bits(random_below(65));
	}
}

/* Decimals of any scale, some a few ulps off, mixed with special values and arbitrary bits. */
static void
generate_floats(Column *column)
{
	static const double edges[] = {0.0,     -0.0,    INFINITY, -INFINITY, NAN,     -NAN,
								   DBL_MAX, DBL_MIN, 5e-324,   FLT_MAX,   FLT_MIN, 0x1p50,
								   -0x1p50, 0x1p51,  0x1p53,   0x1p63,    -0x1p63, 1e22};
	double power = pow(10, random_below(one_in(2) ? 4 : 26));
	int digit_bits = random_below(one_in(2) ? 56 : 14);
	double offset = one_in(2) ? 0 : (double) random_bits(digit_bits);
	int ulp_odds = random_magnitude(14);
	int edge_odds = random_magnitude(14);
	int garbage_odds = random_magnitude(14);

	column->type = one_in(2) ? float4_type : float8_type;
	for (int row = 0; row < column->nrows; row++)
	{
		Datum value =
			float_datum(column->type, ((double) random_bits(digit_bits) - offset) / power);

		if (one_in(ulp_odds))
			value += (Datum) (random_below(5) - 2);
		if (one_in(edge_odds))
			value = float_datum(column->type, edges[random_below(lengthof(edges))]) +
					(one_in(2) ? 0 : random_bits(20));
		if (one_in(garbage_odds))
			value = random_word();
		column->values[row] = value;
	}
}

static void
generate_varlenas(Column *column)
{
	int min_length = one_in(8) ? VARATT_SHORT_MAX - 4 : 0;
	int spread = random_magnitude(column->nrows < 20 ? 17 : 8);
	int alphabet = random_magnitude(8);
	int long_header_odds = one_in(2) ? PG_INT32_MAX : random_magnitude(4);

	column->type = (ColumnType) {COLUMN_VARLENA, one_in(2) ? 4 : 8, 0};
	for (int row = 0; row < column->nrows; row++)
		column->values[row] =
			random_varlena(min_length + random_below(spread), !one_in(long_header_odds), alphabet);
}

static void
generate_fixed(Column *column)
{
	int alphabet = random_magnitude(8);

	column->type = (ColumnType) {COLUMN_FIXED, 1 << random_below(4), random_magnitude(7)};
	for (int row = 0; row < column->nrows; row++)
		column->values[row] = random_fixed(column->type.width, alphabet);
}

/* Overlays repeats, runs and NULLs, each at a random density. */
static void
add_patterns(Column *column)
{
	int ndistinct = one_in(3) ? random_magnitude(9) : column->nrows;
	int run_length = one_in(3) ? random_magnitude(10) : 1;
	int null_odds = one_in(3) ? random_magnitude(10) : PG_INT32_MAX;
	bool mostly_null = one_in(8);

	for (int row = 1; row < column->nrows; row++)
	{
		if (!one_in(run_length))
			column->values[row] = column->values[row - 1];
		else if (row >= ndistinct)
			column->values[row] = column->values[random_below(ndistinct)];
	}
	for (int row = 0; row < column->nrows; row++)
	{
		column->nulls[row] = one_in(null_odds) != mostly_null;
		if (column->nulls[row])
			column->values[row] = random_word();
	}
}

/* Returns the chunk, having checked that what was already in the buffer is still there. */
static StringInfoData
encode(const Column *column, EncodeEffort effort)
{
	bool has_nulls = memchr(column->nulls, true, column->nrows) != NULL;
	StringInfoData out;
	int prefix;

	initStringInfo(&out);

	/* The buffer is nearly full, so that any write may be the one that has to enlarge it. */
	prefix = out.maxlen - random_magnitude(6);
	appendStringInfoSpaces(&out, prefix);
	column_encode(&out, column->type, column->values, has_nulls || one_in(2) ? column->nulls : NULL,
				  column->nrows, effort);
	if (out.data[prefix - 1] != ' ' || out.data[out.len] != '\0')
		abort();
	out.data += prefix;
	out.len -= prefix;
	return out;
}

/* Every buffer is of the exact size, so that the sanitizer sees a step outside it. */
static bool
decode_rows(const char *chunk, size_t size, Column *column, Excerpt rows)
{
	int misalignment = random_below(8);
	char *copy = (char *) palloc(misalignment + size) + misalignment;
	Datum *values = palloc(excerpt_length(rows) * sizeof(Datum));
	bool *nulls = palloc(excerpt_length(rows));

	memcpy(copy, chunk, size);
	largest_allocation = 0;
	if (!column_decode(copy, size, column->type, rows, values, nulls))
		return false;
	memcpy(column->values + rows.first, values, excerpt_length(rows) * sizeof(Datum));
	memcpy(column->nulls + rows.first, nulls, excerpt_length(rows));
	return true;
}

static bool
decode(const char *chunk, size_t size, Column *column)
{
	return decode_rows(chunk, size, column, excerpt_of_all(column->nrows));
}

static Excerpt
random_excerpt(int nrows)
{
	int length = (random_magnitude(10) - 1) % nrows + 1;
	int first = one_in(4) ? (nrows - length) * random_below(2) : random_below(nrows - length + 1);

	return (Excerpt) {nrows, first, first + length};
}

static bool
is_well_formed(const Column *column, int row)
{
	const char *value = DatumGetPointer(column->values[row]);
	size_t size;

	if (column->nulls[row])
		return column->values[row] == 0;
	if (!is_by_reference(column->type))
		return true;
	if (column->type.class == COLUMN_VARLENA &&
		(VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value)))
		return false;
	if ((column->type.class == COLUMN_FIXED || !VARATT_IS_SHORT(value)) &&
		column->values[row] % column->type.align != 0)
		return false;

	/* The sanitizer checks that the value's last byte exists. */
	size = datum_size(column->type, column->values[row]);
	(void) ((const volatile char *) value)[size - 1];
	return true;
}

static bool
datums_equal(ColumnType type, Datum a, Datum b)
{
	if (!is_by_reference(type))
		return a == b;
	return datum_size(type, a) == datum_size(type, b) &&
		   memcmp(DatumGetPointer(a), DatumGetPointer(b), datum_size(type, a)) == 0;
}

static bool
rows_read_back(const Column *column, StringInfoData chunk, Excerpt rows)
{
	Column decoded = {.type = column->type, .nrows = column->nrows};

	if (!decode_rows(chunk.data, chunk.len, &decoded, rows))
		return false;
	for (int row = rows.first; row < rows.end; row++)
	{
		if (decoded.nulls[row] != column->nulls[row] || !is_well_formed(&decoded, row) ||
			!(column->nulls[row] ||
			  datums_equal(column->type, column->values[row], decoded.values[row])))
			return false;
	}
	return true;
}

static bool
reads_back(const Column *column, StringInfoData chunk)
{
	return rows_read_back(column, chunk, excerpt_of_all(column->nrows)) &&
		   rows_read_back(column, chunk, random_excerpt(column->nrows)) &&
		   rows_read_back(column, chunk, random_excerpt(column->nrows));
}

/* Damage may go unnoticed, but must give well-formed values in bounded memory. */
static bool
survives_damage(const Column *column, StringInfoData chunk)
{
	Column decoded = {.type = column->type, .nrows = column->nrows};
	char *damaged = palloc(chunk.len);

	if (decode(chunk.data, random_below(chunk.len), &decoded) ||
		decode(chunk.data, chunk.len - 1, &decoded) || decode(chunk.data, chunk.len + 1, &decoded))
		return false;

	for (int copy = 0; copy < DAMAGED_COPIES; copy++)
	{
		Excerpt rows;

		memcpy(damaged, chunk.data, chunk.len);
		for (int n = random_magnitude(2); n > 0; n--)
		{
			/* Headers are mostly near one end or the other. */
			int distance = (random_magnitude(14) - 1) % chunk.len;
			char *byte = &damaged[one_in(3) ? chunk.len - 1 - distance : distance];

			*byte = (char) (one_in(2) ? *byte ^ (1 << random_below(8)) : random_magnitude(8) - 1);
		}
		decoded.nrows = one_in(8) ? random_magnitude(10) : column->nrows;
		decoded.type = column->type;
		if (one_in(8))
			decoded.type = (ColumnType) {random_below(6), random_below(9), random_below(20)};

		rows = one_in(2) ? excerpt_of_all(decoded.nrows) : random_excerpt(decoded.nrows);
		if (decode_rows(damaged, chunk.len, &decoded, rows))
		{
			for (int row = rows.first; row < rows.end; row++)
				if (!is_well_formed(&decoded, row))
					return false;
		}
		if (largest_allocation > (size_t) 255 * chunk.len + (size_t) 16 * MAX_CHUNK_ROWS)
			return false;
	}
	return true;
}

static void
test_random_columns(const char *name, void (*generate)(Column *), long first_seed, long nseeds)
{
	bool passed = true;

	for (long seed = first_seed; passed && seed < first_seed + nseeds; seed++)
	{
		Column column;

		random_state = seed;
		column.nrows = one_in(4) ? MAX_CHUNK_ROWS : random_magnitude(10);
		generate(&column);
		add_patterns(&column);
		for (int effort = ENCODE_FAST; passed && effort <= ENCODE_SMALLEST; effort++)
		{
			StringInfoData chunk = encode(&column, effort);
			bool exact = reads_back(&column, chunk);

			passed = exact && survives_damage(&column, chunk);
			if (!passed)
				printf("# seed %ld, effort %d: %s\n", seed, effort,
					   exact ? "damage is mishandled" : "values differ");
		}
		reset_memory();
	}
	report(passed, name);
}

static void
check_size(const char *name, const Column *column, EncodeEffort effort, int max_size)
{
	StringInfoData chunk = encode(column, effort);

	if (chunk.len > max_size)
		printf("# %d bytes, expected at most %d\n", chunk.len, max_size);
	report(chunk.len <= max_size && reads_back(column, chunk), name);
}

/* Checks the size of a column whose values are given by an expression in "row". */
#define CHECK_SIZE(name, column_type, count, effort, max_size, expression)                         \
	do                                                                                             \
	{                                                                                              \
		Column column = {.type = (column_type), .nrows = (count)};                                 \
		for (int64 row = 0; row < column.nrows; row++)                                             \
			column.values[row] = (Datum) (expression);                                             \
		check_size((name), &column, (effort), (max_size));                                         \
	} while (0)

static void
test_integer_sizes(void)
{
	int64 epoch = INT64CONST(800000000000000);
	int64 level = 0;

	CHECK_SIZE("zeros", integer_type, 1024, ENCODE_FAST, 1, 0);
	CHECK_SIZE("a constant", integer_type, 1024, ENCODE_FAST, 4, 123456);
	CHECK_SIZE("a counter", integer_type, 1024, ENCODE_FAST, 12, epoch + row);
	CHECK_SIZE("long runs", integer_type, 1024, ENCODE_FAST, 24, epoch + row / 100);
	CHECK_SIZE("noise of 7 bits", integer_type, 1024, ENCODE_FAST, 910, epoch + random_bits(7));
	CHECK_SIZE("noise of 64 bits", integer_type, 1024, ENCODE_SMALL, 8204, random_word());
	CHECK_SIZE("whole milliseconds", integer_type, 1024, ENCODE_FAST, 1050,
			   epoch + 1000 * random_bits(8));
	CHECK_SIZE("outliers on both sides", integer_type, 1024, ENCODE_SMALL, 650,
			   row % 100 == 0 ? random_word() : random_bits(4));
	CHECK_SIZE("a few scattered values", integer_type, 1024, ENCODE_SMALL, 470,
			   epoch >> (5 * random_bits(3)));
	CHECK_SIZE("late reports from many partitions", integer_type, 1024, ENCODE_SMALL, 1250,
			   epoch + row % 50 * 10000000 + INT64CONST(1000) * random_below(250));
	CHECK_SIZE("walks that jump between partitions", integer_type, 1024, ENCODE_SMALL, 500,
			   level = row % 50 == 0 ? random_below(4000) : level + random_below(7) - 3);
}

static void
test_float_sizes(void)
{
	CHECK_SIZE("one decimal", float8_type, 1, ENCODE_FAST, 5, Float8GetDatum(21.53));
	CHECK_SIZE("float8 decimals", float8_type, 1024, ENCODE_FAST, 1290,
			   Float8GetDatum((random_below(1000) - 500) / 100.0));
	CHECK_SIZE("float4 decimals", float4_type, 1024, ENCODE_FAST, 1290,
			   Float4GetDatum((random_below(1000) - 500) / 100.0));
	CHECK_SIZE("decimals an ulp off", float8_type, 1024, ENCODE_SMALL, 1560,
			   Float8GetDatum((50000 + random_below(1000)) / 1000.0) + random_below(3) - 1);
	CHECK_SIZE("decimals among NaNs", float8_type, 1024, ENCODE_SMALL, 1440,
			   Float8GetDatum(row % 100 == 7 ? NAN : random_below(1000) / 100.0));
	CHECK_SIZE("floats that are not decimals", float8_type, 1024, ENCODE_SMALL, 6700,
			   Float8GetDatum(1.0) + random_bits(52));
}

static void
test_string_sizes(void)
{
	Datum word = 0;
	Datum words[4] = {0};

	CHECK_SIZE("one uuid", uuid_type, 1, ENCODE_FAST, 19, random_fixed(16, 256));
	CHECK_SIZE("distinct uuids", uuid_type, 250, ENCODE_FAST, 4004, random_fixed(16, 256));
	CHECK_SIZE("runs of uuids", uuid_type, 1024, ENCODE_SMALL, 145,
			   word = row % 128 == 0 ? random_fixed(16, 256) : word);
	CHECK_SIZE("constant text", text_type, 1024, ENCODE_FAST, 17,
			   word = row == 0 ? random_varlena(10, true, 256) : word);
	CHECK_SIZE("four words", text_type, 1024, ENCODE_FAST, 310,
			   row < 4 ? (words[row] = random_varlena(10, false, 256)) : words[random_below(4)]);
	CHECK_SIZE("4-byte headers are not stored", text_type, 1024, ENCODE_FAST, 10250,
			   random_varlena(10, false, 256));
	CHECK_SIZE("compressible text", text_type, 100, ENCODE_FAST, 1000,
			   random_varlena(1000 + row, false, 1));
	CHECK_SIZE("a large value that compresses", text_type, 1, ENCODE_SMALL, 70000,
			   random_varlena(16 << 20, false, 1));
	CHECK_SIZE("a large value that does not", text_type, 1, ENCODE_SMALL, (4 << 20) + 20,
			   random_varlena(4 << 20, false, 256));
}

static void
test_null_sizes(void)
{
	Column column = {.type = integer_type, .nrows = MAX_CHUNK_ROWS};

	memset(column.nulls, true, sizeof(column.nulls));
	check_size("all NULL", &column, ENCODE_FAST, 1);
	column.nulls[100] = column.nulls[700] = false;
	check_size("mostly NULL", &column, ENCODE_FAST, 20);
}

static void
test_strings_in_place(void)
{
	Column column = {.type = text_type, .nrows = 100};
	StringInfoData chunk;
	bool passed;

	for (int row = 0; row < column.nrows; row++)
		column.values[row] = random_varlena(20, true, 256);
	chunk = encode(&column, ENCODE_SMALL);
	largest_allocation = 0;
	passed = column_decode(chunk.data, chunk.len, column.type, excerpt_of_all(column.nrows),
						   column.values, column.nulls);
	report(passed && largest_allocation == 0, "short strings are read in place");
}

/* Does a zero decode inside this many layers of scaling? */
static bool
decodes_at_depth(int depth)
{
	static const char layer[] = {TAG_SCALED, 0, 1};
	Column column = {.type = integer_type, .nrows = MAX_CHUNK_ROWS};
	StringInfoData chunk;

	initStringInfo(&chunk);
	for (int i = 0; i < depth; i++)
		appendBinaryStringInfo(&chunk, layer, sizeof(layer));
	appendStringInfoChar(&chunk, TAG_ZERO);
	return decode(chunk.data, chunk.len, &column);
}

int
main(int argc, char **argv)
{
	long nseeds = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
	long first_seed = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

	test_integer_sizes();
	test_float_sizes();
	test_string_sizes();
	test_null_sizes();
	test_strings_in_place();
	report(decodes_at_depth(MAX_INTEGER_DEPTH) && !decodes_at_depth(MAX_INTEGER_DEPTH + 1) &&
			   !decodes_at_depth(1000000),
		   "nesting is bounded");

	test_random_columns("random integers", generate_integers, first_seed, nseeds);
	test_random_columns("random floats", generate_floats, first_seed, nseeds);
	test_random_columns("random varlenas", generate_varlenas, first_seed, nseeds);
	test_random_columns("random fixed-width values", generate_fixed, first_seed, nseeds);

	printf("1..%d\n", ntests);
	return nfailures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
