/*
 * explain.c
 *	  What EXPLAIN says of a scan.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/rel.h"
#include "utils/ruleutils.h"
#include "utils/selfuncs.h"

#include "base/compat.h"
#include "scan/explain.h"
#include "scan/ranges.h"
#include "table/table.h"

/* How many ranges one pass of the scan reads. */
typedef struct RangeCount
{
	int count;
	bool is_exact; /* otherwise "count" is the most that it can be */
} RangeCount;

static const char *const clause_labels[CLAUSE_GROUPS] = {
	[CLAUSES_TOKEN] = "Token Cond",
	[CLAUSES_PARTITION] = "Partition Cond",
	[CLAUSES_CLUSTERING] = "Clustering Cond",
	[CLAUSES_INDEX] = "Index Cond",
};

static void
explain_index(Relation index, bool is_local, ExplainState *es)
{
	const char *name = RelationGetRelationName(index);
	const char *scope = is_local ? "local" : "global";

	if (es->format == EXPLAIN_FORMAT_TEXT)
	{
		ExplainPropertyText("Index", psprintf("%s (%s)", quote_identifier(name), scope), es);
		return;
	}
	ExplainPropertyText("Index Name", name, es);
	ExplainPropertyText("Index Scope", scope, es);
}

static void
explain_clauses(ScanState *node, const ScanPlan *plan, List *ancestors, ExplainState *es)
{
	List *context = set_deparse_context_plan(es->deparse_cxt, node->ps.plan, ancestors);
	StringInfo quota = makeStringInfo();
	ListCell *cell;

	for (int group = 0; group < CLAUSE_GROUPS; group++)
	{
		Node *clause = (Node *) make_ands_explicit(plan->clauses[group]);

		if (plan->clauses[group] != NIL)
			ExplainPropertyText(clause_labels[group],
								deparse_expression(clause, context, es->verbose, false), es);
	}
	foreach(cell, plan->quota)
		appendStringInfo(quota, "%s%s", quota->len > 0 ? " + " : "",
						 deparse_expression(lfirst(cell), context, es->verbose, false));
	if (quota->len > 0)
		ExplainPropertyText("Rows per Partition", quota->data, es);
}

static void
explain_columns(TupleDesc descriptor, const bool *wanted, ExplainState *es)
{
	List *names = NIL;

	for (int i = 0; i < descriptor->natts; i++)
	{
		if (wanted[i])
			names = lappend(
				names, pstrdup(quote_identifier(NameStr(TupleDescAttr(descriptor, i)->attname))));
	}
	if (names == NIL && es->format == EXPLAIN_FORMAT_TEXT)
		ExplainPropertyText("Columns", "(none)", es);
	else
		ExplainPropertyList("Columns", names, es);
}

/* False unless all the values that decide the ranges are constants. */
static bool
count_ranges_of_constants(const Ring *ring, const KeyLayout *table_layout, const ScanPlan *plan,
						  int *count)
{
	NullableDatum *values = palloc0(plan->ncomparisons * sizeof(NullableDatum));
	bool selected[MAX_RANGES];

	for (int i = 0; i < plan->ncomparisons; i++)
	{
		Const *value = list_nth(plan->values, i);

		if (value == NULL || !ranges_depend_on(ring, &plan->comparisons[i]))
			continue;
		if (!IsA(value, Const))
			return false;
		values[i] = (NullableDatum) {value->constvalue, value->constisnull};
	}
	*count =
		ranges_select(ring, table_layout, plan->comparisons, values, plan->ncomparisons, selected);
	return true;
}

static bool
has_known_length(Node *array)
{
	return IsA(array, Const) || (IsA(array, ArrayExpr) && !((ArrayExpr *) array)->multidims);
}

/* There are no more ranges to read than partitions. */
static int
limit_ranges(const Ring *ring, const ScanPlan *plan)
{
	double npartitions = 1;
	bool is_pruned = false;

	for (int i = 0; i < plan->ncomparisons; i++)
	{
		const Comparison *comparison = &plan->comparisons[i];
		Node *value = list_nth(plan->values, i);

		if (comparison->use == USE_BOUND || !ranges_depend_on(ring, comparison))
			continue;
		is_pruned = true;
		if (comparison->test == TEST_ANY)
			npartitions *=
				has_known_length(value) ? estimate_array_length(NULL, value) : ring->nranges;
	}
	return is_pruned ? Min(npartitions, ring->nranges) : ring->nranges;
}

static RangeCount
count_ranges(const Ring *ring, const KeyLayout *table_layout, const ScanPlan *plan)
{
	int count;

	if (count_ranges_of_constants(ring, table_layout, plan, &count))
		return (RangeCount) {count, true};

	/* One partition is in one range, whichever that turns out to be. */
	count = limit_ranges(ring, plan);
	return (RangeCount) {count, count <= 1};
}

static void
explain_ranges(Relation relation, const ScanSource *source, const ScanPlan *plan, ExplainState *es)
{
	const Ring *table_ring = wide_table_get(relation)->ring;
	const Ring *ring = source->index ? source->index_ring : table_ring;
	RangeCount ranges = count_ranges(ring, &table_ring->layout, plan);

	if (es->format == EXPLAIN_FORMAT_TEXT)
	{
		ExplainPropertyText(
			"Ranges",
			psprintf("%s%d of %u", ranges.is_exact ? "" : "at most ", ranges.count, ring->nranges),
			es);
		return;
	}
	ExplainPropertyInteger("Ranges", NULL, ranges.count, es);
	ExplainPropertyBool("Ranges Exact", ranges.is_exact, es);
	ExplainPropertyInteger("Total Ranges", NULL, ring->nranges, es);
}

static void
explain_read_and_skipped(const char *label, int64 read, int64 skipped, ExplainState *es)
{
	if (es->format == EXPLAIN_FORMAT_TEXT)
	{
		ExplainPropertyText(
			label, psprintf("read=" INT64_FORMAT " skipped=" INT64_FORMAT, read, skipped), es);
		return;
	}
	ExplainPropertyInteger(psprintf("%s Read", label), NULL, read, es);
	ExplainPropertyInteger(psprintf("%s Skipped", label), NULL, skipped, es);
}

static void
explain_counters(const ScanCounters *counters, int ranges_read, ExplainState *es)
{
	ExplainPropertyInteger("Ranges Read", NULL, ranges_read, es);
	explain_read_and_skipped("Runs", counters->runs_read, counters->runs_skipped, es);
	explain_read_and_skipped("Blocks", counters->blocks_read, counters->blocks_skipped, es);
	ExplainPropertyInteger("Columns Decoded", NULL, counters->columns_decoded, es);
	ExplainPropertyInteger("Memtable Entries", NULL, counters->memtable_entries, es);
	ExplainPropertyInteger("Tombstones", NULL, counters->tombstones, es);
	ExplainPropertyInteger("Hidden Versions", NULL, counters->hidden_versions, es);
}

static void
explain_lookup(const IndexLookup *lookup, ExplainState *es)
{
	LookupCounters counters = lookup ? index_lookup_counters(lookup) : (LookupCounters) {0};

	explain_counters(&counters.index, counters.ranges_read, es);
	ExplainPropertyInteger("Index Entries", NULL, counters.entries, es);
	ExplainPropertyInteger("Stale Entries", NULL, counters.stale_entries, es);
}

static void
explain_work(const ScanSource *source, ExplainState *es)
{
	if (source->rows == NULL && source->lookup == NULL && es->format == EXPLAIN_FORMAT_TEXT)
		return;

	if (source->index != NULL)
		explain_lookup(source->lookup, es);
	else if (source->rows != NULL)
		explain_counters(row_scan_counters(source->rows), row_scan_ranges_read(source->rows), es);
	else
		explain_counters(&(ScanCounters) {0}, 0, es);
	if (source->rows_deleted > 0)
		ExplainPropertyUInteger("Rows Deleted by Slice", NULL, source->rows_deleted, es);
}

void
explain_wide_scan(ScanState *node, const ScanPlan *plan, const ScanSource *source, List *ancestors,
				  ExplainState *es)
{
	Relation relation = node->ss_currentRelation;

	if (source->index != NULL)
		explain_index(source->index, plan->index_is_local, es);
	explain_clauses(node, plan, ancestors, es);
	if (plan->backward || es->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyText("Scan Direction", plan->backward ? "Backward" : "Forward", es);
	explain_columns(RelationGetDescr(relation), plan->wanted, es);
	explain_ranges(relation, source, plan, es);
	if (es->analyze)
		explain_work(source, es);
}
