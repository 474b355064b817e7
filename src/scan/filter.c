/*
 * filter.c
 *	  Applies a scan's quals to a batch of rows.
 *
 * Comparisons of numbers and times come first, as tests of a zone; they can neither fail nor leak.
 * The other quals keep the plan's order, and each sees only the rows that passed those before it.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "scan/filter.h"

struct Filter
{
	ScanState *scan;
	BatchExpr **zone_columns; /* by zone; made when first needed */
	List *conditions;
	uint16 rows[MAX_BLOCK_ENTRIES];
};

static bool
is_zone_test(const ScanPlan *plan, int qual_number)
{
	for (int i = 0; i < plan->ncomparisons; i++)
		if (plan->comparisons[i].qual_number == qual_number)
			return true;
	return false;
}

Filter *
filter_create(ScanState *scan, const ScanPlan *plan)
{
	Filter *filter = palloc(sizeof(Filter));
	ListCell *cell;

	filter->scan = scan;
	filter->zone_columns = palloc0(plan->ncomparisons * sizeof(BatchExpr *));
	filter->conditions = NIL;
	foreach(cell, scan->ps.plan->qual)
	{
		if (!is_zone_test(plan, foreach_current_index(cell) + 1))
			filter->conditions = lappend(filter->conditions, batch_expr_create(scan, lfirst(cell)));
	}
	return filter;
}

/* Inlined to make "class" a constant. */
static pg_attribute_always_inline int
keep_within(ColumnClass class, Zone zone, Vector column, const Selection *batch, uint16 *kept)
{
	uint64 width = (uint64) zone.max - (uint64) zone.min;
	const uint16 *rows = batch->rows;
	int total = batch->count;
	int count = 0;

	for (int i = 0; i < total; i++)
	{
		uint64 offset = (uint64) zone_rank(class, column.values[i]) - (uint64) zone.min;

		kept[count] = rows[i];
		count += (offset <= width) & !column.nulls[i];
	}
	return count;
}

static void
filter_by_zone(Filter *filter, BatchExpr **column, const ZoneFilter *zone, Selection *batch)
{
	TupleDesc descriptor = RelationGetDescr(filter->scan->ss_currentRelation);
	Vector values;

	if (*column == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(filter->scan->ps.state->es_query_cxt);

		*column = batch_expr_of_column(filter->scan, zone->attnum);
		MemoryContextSwitchTo(caller);
	}
	values = batch_expr_evaluate(*column, batch);
	if (zone->zone.min > zone->zone.max)
		batch->count = 0;
	else if (!zone->is_float)
		batch->count = keep_within(COLUMN_INTEGER, zone->zone, values, batch, filter->rows);
	else if (TupleDescAttr(descriptor, zone->attnum - 1)->attlen == sizeof(float8))
		batch->count = keep_within(COLUMN_FLOAT8, zone->zone, values, batch, filter->rows);
	else
		batch->count = keep_within(COLUMN_FLOAT4, zone->zone, values, batch, filter->rows);
	batch->rows = filter->rows;
}

void
filter_by_condition(BatchExpr *condition, Selection *batch, uint16 *rows)
{
	Vector passes = batch_expr_evaluate(condition, batch);
	int count = 0;

	for (int i = 0; i < batch->count; i++)
	{
		rows[count] = batch->rows[i];
		count += (passes.values[i] != 0) & !passes.nulls[i];
	}
	batch->rows = rows;
	batch->count = count;
}

void
filter_apply(Filter *filter, const ZoneFilter *zones, int nzones, Selection *batch)
{
	int before = batch->count;

	for (int i = 0; i < nzones && batch->count > 0; i++)
		filter_by_zone(filter, &filter->zone_columns[i], &zones[i], batch);
	for (int i = 0; i < list_length(filter->conditions) && batch->count > 0; i++)
		filter_by_condition(list_nth(filter->conditions, i), batch, filter->rows);
	InstrCountFiltered1(filter->scan, before - batch->count);
}
