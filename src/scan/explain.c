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

#include "scan/explain.h"
#include "scan/slices.h"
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
};

static void
explain_clauses(ScanState *node, const ScanPlan *plan, List *ancestors, ExplainState *es)
{
	List *context = set_deparse_context_plan(es->deparse_cxt, node->ps.plan, ancestors);

	for (int group = 0; group < CLAUSE_GROUPS; group++)
	{
		Node *clause = (Node *) make_ands_explicit(plan->clauses[group]);

		if (plan->clauses[group] != NIL)
			ExplainPropertyText(clause_labels[group],
								deparse_expression(clause, context, es->verbose, false), es);
	}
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

static bool
decides_ranges(const KeyLayout *layout, const Comparison *comparison)
{
	return (comparison->use == USE_CHOICE || comparison->use == USE_BOUND) &&
		   comparison->position < layout->npartition;
}

static int
count_touched_ranges(const Ring *ring, Slices *slices)
{
	Bitmapset *touched = NULL;
	KeySlice slice;

	while (bms_num_members(touched) < ring->nranges && slices_step(slices, false, &slice))
	{
		int first;
		int last;

		ring_find_slice(ring, &slice, &first, &last);
		touched = bms_add_range(touched, first, last);
	}
	return bms_num_members(touched);
}

/* False unless all the values that decide the ranges are constants. */
static bool
count_ranges_of_constants(const Ring *ring, const ScanPlan *plan, int *count)
{
	Comparison *comparisons = palloc(plan->ncomparisons * sizeof(Comparison));
	NullableDatum *values = palloc0(plan->ncomparisons * sizeof(NullableDatum));
	int ndeciding = 0;

	for (int i = 0; i < plan->ncomparisons; i++)
	{
		Const *value = list_nth(plan->values, i);

		if (!decides_ranges(&ring->layout, &plan->comparisons[i]))
			continue;
		if (value != NULL && !IsA(value, Const))
			return false;
		if (value != NULL)
			values[ndeciding] = (NullableDatum){value->constvalue, value->constisnull};
		comparisons[ndeciding++] = plan->comparisons[i];
	}
	*count = count_touched_ranges(
		ring, slices_begin(&ring->layout, comparisons, values, ndeciding, false));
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

		if (comparison->use != USE_CHOICE || !decides_ranges(&ring->layout, comparison))
			continue;
		is_pruned = true;
		if (comparison->test == TEST_ANY)
			npartitions *= has_known_length(value) ? estimate_array_length(value) : ring->nranges;
	}
	return is_pruned ? Min(npartitions, ring->nranges) : ring->nranges;
}

static RangeCount
count_ranges(const Ring *ring, const ScanPlan *plan)
{
	int count;

	if (count_ranges_of_constants(ring, plan, &count))
		return (RangeCount){count, true};

	/* One partition is in one range, whichever that turns out to be. */
	count = limit_ranges(ring, plan);
	return (RangeCount){count, count <= 1};
}

static void
explain_ranges(const Ring *ring, const ScanPlan *plan, ExplainState *es)
{
	RangeCount ranges = count_ranges(ring, plan);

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
explain_work(const RowScan *rows, ExplainState *es)
{
	ScanCounters counters = {0};

	if (rows != NULL)
		counters = *row_scan_counters(rows);
	else if (es->format == EXPLAIN_FORMAT_TEXT)
		return;

	ExplainPropertyInteger("Ranges Read", NULL, rows ? row_scan_ranges_read(rows) : 0, es);
	explain_read_and_skipped("Runs", counters.runs_read, counters.runs_skipped, es);
	explain_read_and_skipped("Blocks", counters.blocks_read, counters.blocks_skipped, es);
	ExplainPropertyInteger("Columns Decoded", NULL, counters.columns_decoded, es);
	ExplainPropertyInteger("Memtable Entries", NULL, counters.memtable_entries, es);
	ExplainPropertyInteger("Tombstones", NULL, counters.tombstones, es);
	ExplainPropertyInteger("Hidden Versions", NULL, counters.hidden_versions, es);
}

void
explain_wide_scan(ScanState *node, const ScanPlan *plan, const RowScan *rows, List *ancestors,
				  ExplainState *es)
{
	Relation relation = node->ss_currentRelation;

	explain_clauses(node, plan, ancestors, es);
	if (plan->backward || es->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyText("Scan Direction", plan->backward ? "Backward" : "Forward", es);
	explain_columns(RelationGetDescr(relation), plan->wanted, es);
	explain_ranges(wide_table_get(relation)->ring, plan, es);
	if (es->analyze)
		explain_work(rows, es);
}
