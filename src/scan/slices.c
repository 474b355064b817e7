/*
 * slices.c
 *	  Steps through the slices of the key space that a scan's comparisons leave.
 *
 * Each leading key column has a sorted list of choices, and the lists turn like the wheels of an
 * odometer. One reading of the wheels is a key prefix; the bounds then narrow the keys that have
 * it. With no wheels, the prefix is empty and stands for the whole ring.
 */
#include "postgres.h"

#include "lib/qunique.h"
#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "utils/array.h"

#include "format/entry.h"
#include "scan/operand.h"
#include "scan/slices.h"

/* A value of a key column. */
typedef struct Choice
{
	KeyCut encoded;
	NullableDatum value; /* for the token */
} Choice;

typedef struct Wheel
{
	Choice *choices;
	int nchoices;
	int current;
} Wheel;

/* A cut among the keys that agree with the prefix on all that precedes a position. */
typedef struct Bound
{
	int position;
	KeyCut rest; /* from that position on */
	bool is_low;
} Bound;

typedef enum Place
{
	BEFORE_FIRST,
	AT_SLICE,
	AFTER_LAST
} Place;

struct Slices
{
	const KeyLayout *layout;
	bool is_empty;
	Place place;
	List *bounds;

	int nwheels;
	Wheel wheels[MAX_KEY_COLUMNS];
	KeyColumn hashed[MAX_KEY_COLUMNS]; /* the columns, with the kinds that their choices have */

	StringInfoData prefix;           /* also scratch space, until the first step */
	int starts[MAX_KEY_COLUMNS + 1]; /* where each column, and the one after, begins in it */
	StringInfoData cuts;             /* the bounds, each spelled out in full */
};

static KeyColumn
column_for(const Slices *slices, int position, KeyKind kind)
{
	KeyColumn column = slices->layout->columns[position];

	column.kind = kind;
	return column;
}

static void
encode_operand(Slices *slices, int position, const Operand *operand)
{
	KeyColumn column;

	if (position == POSITION_TOKEN)
	{
		key_append_token(&slices->prefix, DatumGetInt64(operand->value));
		return;
	}
	column = column_for(slices, position, operand->kind);
	key_append_column(&slices->prefix, &column, operand->value, false);
}

static void
encode_null(Slices *slices, int position)
{
	key_append_column(&slices->prefix, &slices->layout->columns[position], (Datum) 0, true);
}

/* Moves what has been encoded out of the scratch space. */
static KeyCut
take_encoded(Slices *slices)
{
	int length = slices->prefix.len;
	KeyCut cut = {memcpy(palloc(length), slices->prefix.data, length), length, false};

	resetStringInfo(&slices->prefix);
	return cut;
}

static void
add_choice(Slices *slices, const Comparison *comparison, NullableDatum value)
{
	Wheel *wheel = &slices->wheels[comparison->position];
	Operand operand;

	if (value.isnull)
		return;
	operand = operand_convert(comparison, value.value);
	if (operand.excess != 0)
		return;

	encode_operand(slices, comparison->position, &operand);
	slices->hashed[comparison->position].kind = operand.kind;
	wheel->choices[wheel->nchoices++] = (Choice) {take_encoded(slices), {operand.value, false}};
}

static int
compare_choices(const void *a, const void *b)
{
	return key_cut_compare(&((const Choice *) a)->encoded, &((const Choice *) b)->encoded);
}

static void
add_array_choices(Slices *slices, const Comparison *comparison, ArrayType *array)
{
	Wheel *wheel = &slices->wheels[comparison->position];
	Datum *elements;
	bool *nulls;
	int nelements;

	deconstruct_array(array, ARR_ELEMTYPE(array), comparison->element_length,
					  comparison->element_by_value, comparison->element_align, &elements, &nulls,
					  &nelements);
	wheel->choices = palloc_extended(nelements * sizeof(Choice), MCXT_ALLOC_HUGE);
	for (int i = 0; i < nelements; i++)
	{
		CHECK_FOR_INTERRUPTS();
		add_choice(slices, comparison, (NullableDatum) {elements[i], nulls[i]});
	}

	qsort(wheel->choices, wheel->nchoices, sizeof(Choice), compare_choices);
	wheel->nchoices = qunique(wheel->choices, wheel->nchoices, sizeof(Choice), compare_choices);
}

static void
add_wheel(Slices *slices, const Comparison *comparison, NullableDatum value)
{
	Wheel *wheel = &slices->wheels[comparison->position];

	slices->nwheels++;
	slices->hashed[comparison->position] = slices->layout->columns[comparison->position];
	*wheel = (Wheel) {.choices = palloc(sizeof(Choice))};

	if (comparison->test == TEST_NULL)
	{
		encode_null(slices, comparison->position);
		wheel->choices[wheel->nchoices++] = (Choice) {take_encoded(slices), {(Datum) 0, true}};
	}
	else if (comparison->test == TEST_EQUAL)
		add_choice(slices, comparison, value);
	else if (!value.isnull)
		add_array_choices(slices, comparison, DatumGetArrayTypeP(value.value));

	if (wheel->nchoices == 0)
		slices->is_empty = true;
}

static void
add_cut(Slices *slices, int position, KeyCut rest, bool is_low, bool inclusive)
{
	Bound *bound = palloc(sizeof(Bound));

	rest.after = is_low != inclusive;
	*bound = (Bound) {position, rest, is_low};
	slices->bounds = lappend(slices->bounds, bound);
}

/* Admits only the keys that go on with what has been encoded. */
static void
bound_both_ends(Slices *slices, int position)
{
	KeyCut rest = take_encoded(slices);

	add_cut(slices, position, rest, true, true);
	add_cut(slices, position, rest, false, true);
}

static void
exclude_null(Slices *slices, int position)
{
	if (position == POSITION_TOKEN)
		return;
	key_append_not_null(&slices->prefix, &slices->layout->columns[position]);
	bound_both_ends(slices, position);
}

/* Encodes the further values of a row comparison, up to the first that no column can equal. */
static void
encode_tail(Slices *slices, const Comparison *tail, const NullableDatum *values, int limit)
{
	for (int i = 0; i < limit && tail[i].use == USE_BOUND_TAIL && !values[i].isnull; i++)
	{
		Operand operand = operand_convert(&tail[i], values[i].value);

		encode_operand(slices, tail[i].position, &operand);
		if (operand.excess != 0)
			break;
	}
}

/* The arrays begin with the comparison and its value, and have "nleft" members from there on. */
static void
add_inequality(Slices *slices, const Comparison *comparison, const NullableDatum *value, int nleft)
{
	int position = comparison->position;
	bool descending = position_descends(slices->layout, position);
	Operand operand = operand_convert(comparison, value->value);
	Test test = operand_adjust_test(&operand, comparison->test);

	encode_operand(slices, position, &operand);
	if (operand.excess == 0)
		encode_tail(slices, comparison + 1, value + 1, nleft - 1);
	add_cut(slices, position, take_encoded(slices), test_is_greater(test) != descending,
			!test_is_strict(test));
	exclude_null(slices, position);
}

static void
add_equality(Slices *slices, const Comparison *comparison, Datum value)
{
	Operand operand = operand_convert(comparison, value);

	if (operand.excess != 0)
		slices->is_empty = true;
	encode_operand(slices, comparison->position, &operand);
	bound_both_ends(slices, comparison->position);
}

static void
add_bound(Slices *slices, const Comparison *comparison, const NullableDatum *value, int nleft)
{
	if (comparison->test == TEST_NOT_NULL)
		exclude_null(slices, comparison->position);
	else if (comparison->test == TEST_NULL)
	{
		encode_null(slices, comparison->position);
		bound_both_ends(slices, comparison->position);
	}
	else if (value->isnull)
		slices->is_empty = true;
	else if (comparison->test == TEST_EQUAL)
		add_equality(slices, comparison, value->value);
	else
		add_inequality(slices, comparison, value, nleft);
}

Slices *
slices_begin(const KeyLayout *layout, const Comparison *comparisons, const NullableDatum *values,
			 int ncomparisons, bool at_end)
{
	Slices *slices = palloc0(sizeof(Slices));

	slices->layout = layout;
	slices->place = at_end ? AFTER_LAST : BEFORE_FIRST;
	key_buffer_init(&slices->prefix);

	for (int i = 0; i < ncomparisons; i++)
	{
		if (comparisons[i].use == USE_CHOICE)
			add_wheel(slices, &comparisons[i], values[i]);
		else if (comparisons[i].use == USE_BOUND)
			add_bound(slices, &comparisons[i], &values[i], ncomparisons - i);
	}
	if (slices->bounds != NIL)
		key_buffer_init(&slices->cuts);
	return slices;
}

static void
rewind_wheel(Wheel *wheel, bool backward)
{
	wheel->current = backward ? wheel->nchoices - 1 : 0;
}

/* Moves to the next reading in either direction; false if there is none. */
static bool
turn_wheels(Slices *slices, bool backward)
{
	Place end = backward ? BEFORE_FIRST : AFTER_LAST;

	if (slices->is_empty || slices->place == end)
		return false;

	if (slices->place != AT_SLICE)
	{
		for (int i = 0; i < slices->nwheels; i++)
			rewind_wheel(&slices->wheels[i], backward);
		slices->place = AT_SLICE;
		return true;
	}

	for (int i = slices->nwheels - 1; i >= 0; i--)
	{
		Wheel *wheel = &slices->wheels[i];

		wheel->current += backward ? -1 : 1;
		if (wheel->current >= 0 && wheel->current < wheel->nchoices)
			return true;
		rewind_wheel(wheel, backward);
	}
	slices->place = end;
	return false;
}

static const Choice *
current_choice(const Slices *slices, int position)
{
	return &slices->wheels[position].choices[slices->wheels[position].current];
}

static int64
current_token(const Slices *slices)
{
	Datum values[MAX_KEY_COLUMNS];
	bool nulls[MAX_KEY_COLUMNS];

	for (int position = 0; position < slices->layout->npartition; position++)
	{
		values[position] = current_choice(slices, position)->value.value;
		nulls[position] = current_choice(slices, position)->value.isnull;
	}
	return key_token(slices->hashed, slices->layout->npartition, values, nulls);
}

static void
build_prefix(Slices *slices)
{
	resetStringInfo(&slices->prefix);
	if (slices->nwheels == 0)
		return;

	if (slices->layout->npartition > 0)
		key_append_token(&slices->prefix, current_token(slices));
	for (int position = 0; position < slices->nwheels; position++)
	{
		const KeyCut *encoded = &current_choice(slices, position)->encoded;

		slices->starts[position] = slices->prefix.len;
		appendBinaryStringInfo(&slices->prefix, encoded->prefix, encoded->length);
	}
	/* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the count is never negative */
	slices->starts[slices->nwheels] = slices->prefix.len;
}

/* How many bytes of the prefix precede a bound's own. */
static int
shared_length(const Slices *slices, const Bound *bound)
{
	return bound->position == POSITION_TOKEN ? 0 : slices->starts[bound->position];
}

static void
apply_bounds(Slices *slices, KeySlice *slice)
{
	const char *next;
	ListCell *cell;

	/* The buffer may move as it grows, so it is filled before anything points into it. */
	resetStringInfo(&slices->cuts);
	foreach(cell, slices->bounds)
	{
		const Bound *bound = lfirst(cell);

		appendBinaryStringInfo(&slices->cuts, slices->prefix.data, shared_length(slices, bound));
		appendBinaryStringInfo(&slices->cuts, bound->rest.prefix, bound->rest.length);
	}

	next = slices->cuts.data;
	foreach(cell, slices->bounds)
	{
		const Bound *bound = lfirst(cell);
		KeyCut cut = {next, shared_length(slices, bound) + bound->rest.length, bound->rest.after};

		if (bound->is_low && key_cut_compare(&cut, &slice->low) > 0)
			slice->low = cut;
		if (!bound->is_low && key_cut_compare(&cut, &slice->high) < 0)
			slice->high = cut;
		next += cut.length;
	}
}

bool
slices_step(Slices *slices, bool backward, KeySlice *slice)
{
	while (turn_wheels(slices, backward))
	{
		CHECK_FOR_INTERRUPTS();
		build_prefix(slices);
		slice->low = (KeyCut) {slices->prefix.data, slices->prefix.len, false};
		slice->high = (KeyCut) {slices->prefix.data, slices->prefix.len, true};
		slice->partition_length = slices->starts[layout_partition_columns(slices->layout)];
		slice->key_length =
			slices->layout->npartition > 0 && slices->nwheels == slices->layout->ncolumns
				? slices->prefix.len
				: 0;

		if (slices->bounds != NIL)
			apply_bounds(slices, slice);
		if (key_cut_compare(&slice->low, &slice->high) < 0)
			return true;
	}
	return false;
}
