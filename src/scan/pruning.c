/*
 * pruning.c
 *	  Decides which of a scan's clauses find its rows, and which are left to filter them.
 */
#include "postgres.h"

#include "utils/selfuncs.h"

#include "base/compat.h"
#include "scan/pruning.h"
#include "scan/zones.h"

/*
 * Lists of values multiply, and seeking more often than the table has rows is slower than reading
 * it. But a plan may outlive the table's being small, so this many seeks are always allowed.
 */
#define SLICES_ALWAYS_ALLOWED 10000

static double
count_values(const Condition *condition)
{
	if (condition->comparison.test != TEST_ANY)
		return 1;
	return Max(estimate_array_length(NULL, (Node *) condition->value), 1);
}

static bool
lists_values(Test test)
{
	return test == TEST_EQUAL || test == TEST_ANY || test == TEST_NULL;
}

static bool
is_better_choice(const Condition *candidate, const Condition *best)
{
	if (best == NULL)
		return true;
	if (best->comparison.test != TEST_ANY)
		return false;
	return candidate->comparison.test != TEST_ANY || count_values(candidate) < count_values(best);
}

static Condition *
best_choice(List *conditions, int position)
{
	Condition *best = NULL;
	ListCell *cell;

	foreach(cell, conditions)
	{
		Condition *candidate = lfirst(cell);

		if (candidate->comparison.position == position &&
			lists_values(candidate->comparison.test) && is_better_choice(candidate, best))
			best = candidate;
	}
	return best;
}

/* Takes a choice of values for as many leading key columns as have one. */
static void
choose_values(Pruning *pruning, const ScanSubject *subject, List *conditions)
{
	double limit = Max(subject->rel->tuples, SLICES_ALWAYS_ALLOWED);
	Condition *choices[MAX_KEY_COLUMNS];
	double nslices = 1;
	int nchosen = 0;

	for (; nchosen < subject->layout.ncolumns; nchosen++)
	{
		choices[nchosen] = best_choice(conditions, nchosen);
		if (choices[nchosen] == NULL || nslices * count_values(choices[nchosen]) > limit)
			break;
		nslices *= count_values(choices[nchosen]);
	}
	if (nchosen < subject->layout.npartition)
		return;

	pruning->nchosen = nchosen;
	pruning->nslices = nslices;
	for (int position = 0; position < nchosen; position++)
	{
		choices[position]->comparison.use = USE_CHOICE;
		pruning->is_fixed[position] = choices[position]->comparison.test != TEST_ANY;
		if (position < subject->layout.npartition)
			pruning->npartitions *= count_values(choices[position]);
	}
}

/* A column's values are in order only among keys that agree on all that comes before it. */
static bool
can_bound(const Pruning *pruning, const KeyLayout *layout, const Comparison *comparison)
{
	if (comparison->test == TEST_ANY || comparison->position == POSITION_OUTSIDE_KEY)
		return false;
	return comparison->position == POSITION_TOKEN ||
		   (pruning->nchosen >= layout->npartition && comparison->position <= pruning->nchosen);
}

static void
put_to_use(Pruning *pruning, const ScanSubject *subject, Condition *condition)
{
	Comparison *comparison = &condition->comparison;

	if (comparison->use == USE_CHOICE || can_bound(pruning, &subject->layout, comparison))
	{
		if (comparison->use != USE_CHOICE)
			comparison->use = USE_BOUND;
		pruning->conditions = list_concat(lappend(pruning->conditions, condition), condition->tail);
		pruning->seeks = list_append_unique_ptr(pruning->seeks, condition->source);
		if (condition->exact)
			pruning->filter = list_delete_ptr(pruning->filter, condition->source);
	}
	else if (subject->index == NULL && zones_can_apply(comparison))
	{
		comparison->use = USE_ZONE;
		pruning->conditions = lappend(pruning->conditions, condition);
	}
}

/*
 * A local index need only be asked where the table's partitions are. Other partitions share those
 * ranges, so the clauses stay in the filter.
 */
static void
route_by_partitions(Pruning *pruning, const ScanSubject *subject, List *clauses)
{
	Pruning table = pruning_from_clauses(subject->table, clauses);
	ListCell *cell;

	pruning->fanout =
		table.nchosen > 0 ? Min(table.npartitions, subject->nranges) : subject->nranges;
	foreach(cell, table.conditions)
	{
		Condition *condition = lfirst(cell);

		if (condition->comparison.use == USE_CHOICE &&
			condition->comparison.position < subject->table->layout.npartition)
		{
			condition->comparison.use = USE_ROUTE;
			pruning->conditions = lappend(pruning->conditions, condition);
		}
	}
}

Pruning
pruning_from_clauses(const ScanSubject *subject, List *clauses)
{
	Pruning pruning = {.filter = list_copy(clauses), .npartitions = 1, .nslices = 1, .fanout = 1};
	List *conditions = NIL;
	ListCell *cell;

	foreach(cell, clauses)
		conditions = list_concat(conditions, conditions_of_clause(subject, lfirst(cell)));

	choose_values(&pruning, subject, conditions);
	foreach(cell, conditions)
		put_to_use(&pruning, subject, lfirst(cell));
	if (subject_is_local_index(subject))
		route_by_partitions(&pruning, subject, clauses);
	return pruning;
}

bool
pruning_is_one_partition(const Pruning *pruning, const KeyLayout *layout)
{
	for (int position = 0; position < layout->npartition; position++)
	{
		if (!pruning->is_fixed[position])
			return false;
	}
	return pruning->nchosen > 0;
}
