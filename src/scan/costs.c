/*
 * costs.c
 *	  What a scan costs.
 *
 * A scan pays for finding each partition, for each seek, and for the share of the table's pages
 * and rows that lies within its slices. A row costs what heap's does; the saving is in the pages.
 * Through an index, it also pays for looking up each entry's row in the table.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/plancat.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "base/compat.h"
#include "scan/costs.h"

/* In operator evaluations: about what the descent of a btree of two levels is charged. */
#define SEEK_OPERATIONS 100

/* Finding one key in a range's tree takes as long as scanning this many rows. */
#define POINT_READ_ROWS 150

/* And skipping to the next partition, this many. */
#define SKIP_ROWS 10

#define UNKNOWN_QUOTA 100

/* Workers take a few times parallel_setup_cost to get going, which tells on a scan in batches. */
#define FURTHER_SETUP_COSTS 3

/*
 * Even an empty table has all its ranges to visit, and a plan may be kept while the table grows.
 * These keep a lookup cheaper than a full scan at any size.
 */
#define MIN_PAGES 10
#define UNDISCOUNTED_ROWS 1000

/* How often a parameterized scan will be repeated: cautiously, once per row of the least input. */
static double
count_loops(PlannerInfo *root, Relids outer)
{
	double loops = 0;
	int relid = -1;

	while ((relid = bms_next_member(outer, relid)) >= 0)
	{
		RelOptInfo *rel = root->simple_rel_array[relid];

		if (rel != NULL && rel->rows > 0 && (loops == 0 || rel->rows < loops))
			loops = rel->rows;
	}
	return Max(loops, 1);
}

static bool
is_full_scan(const ScanSubject *subject, const Pruning *pruning)
{
	return subject->index == NULL && pruning->seeks == NIL;
}

/* Nulls do not count as equal, so a unique key may have many rows with one. */
static bool
has_one_row_per_slice(const ScanSubject *subject, const Pruning *pruning)
{
	ListCell *cell;

	foreach(cell, pruning->conditions)
	{
		if (((Condition *) lfirst(cell))->comparison.test == TEST_NULL)
			return false;
	}
	return subject->is_unique && pruning->nchosen == subject->layout.ncolumns;
}

/* The share of the table's rows that the scan reads. */
static Selectivity
estimate_share(const ScanSubject *subject, const Pruning *pruning)
{
	RelOptInfo *rel = subject->rel;
	List *clauses = pruning->seeks;
	Selectivity share;

	if (subject->index != NULL)
		clauses = add_predicate_to_index_quals(subject->index, clauses);
	share = clauselist_selectivity(subject->root, clauses, rel->relid, JOIN_INNER, NULL);

	if (subject_is_local_index(subject))
		share *= pruning->fanout / subject->nranges;
	if (has_one_row_per_slice(subject, pruning))
		share = Min(share, pruning->nslices / Max(rel->tuples, 1));
	return share;
}

/* Those beyond the first of each slice: in further ranges, and for the rows of index entries. */
static double
count_point_reads(const ScanSubject *subject, const Pruning *pruning, double rows)
{
	bool spans_ring = pruning->seeks == NIL && !subject_is_local_index(subject);
	double further_ranges = (spans_ring ? subject->nranges : pruning->fanout) - 1;

	return pruning->nslices * further_ranges + (subject->index != NULL ? rows : 0);
}

static bool
is_disabled(const ScanSubject *subject, const Pruning *pruning)
{
	if (subject->index != NULL)
		return !enable_indexscan;
	return is_full_scan(subject, pruning) && !enable_seqscan;
}

/* The random reads of one scan. Repeated scans find some of their pages cached. */
static double
count_random_pages(const Path *path, const ScanSubject *subject, const Pruning *pruning)
{
	double loops;

	if (is_full_scan(subject, pruning))
		return 0;
	loops = count_loops(subject->root, PATH_REQ_OUTER(path));
	return index_pages_fetched(pruning->npartitions * loops, subject->rel->pages, 0,
							   subject->root) /
		   loops;
}

/* The values that the scan seeks by are computed once, before the first row. */
static Cost
cost_values(PlannerInfo *root, const Pruning *pruning)
{
	Cost total = 0;
	ListCell *cell;

	foreach(cell, pruning->conditions)
	{
		QualCost cost;

		cost_qual_eval_node(&cost, (Node *) ((Condition *) lfirst(cell))->value, root);
		total += cost.startup + cost.per_tuple;
	}
	return total;
}

double
cost_heap_pages(const ScanSubject *subject, const Pruning *pruning)
{
	double row_bytes =
		MAXALIGN(SizeofHeapTupleHeader) + get_rel_data_width(subject->relation, NULL);

	return estimate_share(subject, pruning) * subject->rel->tuples * row_bytes / BLCKSZ;
}

/* As PostgreSQL reckons it: the more workers the leader serves, the less it reads itself. */
static double
count_participants(const Path *path)
{
	double leader = parallel_leader_participation ? 1 - 0.3 * path->parallel_workers : 0;

	return path->parallel_aware ? path->parallel_workers + Max(leader, 0) : 1;
}

static double
discount_for_batches(double rows)
{
	return Min(rows, UNDISCOUNTED_ROWS + (rows - UNDISCOUNTED_ROWS) * BATCH_COST_SHARE);
}

static double
count_partitions(const ScanSubject *subject, const Pruning *pruning, double rows)
{
	List *columns = NIL;

	if (pruning->nchosen > 0)
		return pruning->npartitions;
	for (int position = 0; position < subject->layout.npartition; position++)
		columns = lappend(columns, subject_key_column(subject, position));
	return estimate_num_groups(subject->root, columns, rows, NULL, NULL);
}

static double
estimate_quota(PlannerInfo *root, List *terms)
{
	double quota = 0;
	ListCell *cell;

	foreach(cell, terms)
	{
		const Const *term = (const Const *) estimate_expression_value(root, lfirst(cell));

		if (!IsA(term, Const))
			quota += UNKNOWN_QUOTA;
		else
			quota += term->constisnull ? PG_INT32_MAX : (double) DatumGetInt64(term->constvalue);
	}
	return Max(quota, 1);
}

/* Returns the cost of running, given that of reading all "rows". */
static Cost
apply_quota(Path *path, const ScanSubject *subject, const Pruning *pruning, List *terms,
			double rows, Cost run_cost)
{
	double partitions = count_partitions(subject, pruning, rows);
	double share = Min(partitions * estimate_quota(subject->root, terms) / path->rows, 1);

	path->rows *= share;
	return run_cost * share + partitions * SKIP_ROWS * cpu_tuple_cost;
}

void
cost_wide_scan(Path *path, const ScanSubject *subject, const Pruning *pruning,
			   const PathChoices *choices)
{
	PlannerInfo *root = subject->root;
	RelOptInfo *rel = subject->rel;
	BlockNumber pages = Max(rel->pages, MIN_PAGES);
	Selectivity share = estimate_share(subject, pruning);
	double rows = clamp_row_est(share * rel->tuples);
	Cost seek_cost = SEEK_OPERATIONS * cpu_operator_cost;
	double random_cost;
	double sequential_cost;
	QualCost filter;
	Cost run_cost;

	get_tablespace_page_costs(rel->reltablespace, &random_cost, &sequential_cost);
	cost_qual_eval(&filter, pruning->filter, root);
	path->rows = path->param_info ? path->param_info->ppi_rows : rel->rows;

	path->startup_cost =
		seek_cost + cost_values(root, pruning) + filter.startup + path->pathtarget->cost.startup;

	/* The floor on pages is for full scans only, or a lookup could pay for all of it too. */
	run_cost = sequential_cost * (is_full_scan(subject, pruning) ? pages : share * rel->pages);
	run_cost += random_cost * count_random_pages(path, subject, pruning);
	run_cost += seek_cost * (pruning->nslices - 1);
	run_cost += POINT_READ_ROWS * cpu_tuple_cost * count_point_reads(subject, pruning, rows);
	run_cost += (cpu_tuple_cost + filter.per_tuple) *
				(choices->batched ? discount_for_batches(rows) : rows);
	run_cost += path->pathtarget->cost.per_tuple * path->rows;
	if (choices->batched && path->pathtarget == rel->reltarget)
		run_cost += cpu_tuple_cost * (path->rows - discount_for_batches(path->rows));
	if (choices->quota != NIL)
		run_cost = apply_quota(path, subject, pruning, choices->quota, rows, run_cost);
	path->rows = clamp_row_est(path->rows / count_participants(path));
	if (choices->batched && !choices->by_row && path->parallel_aware)
		path->startup_cost += FURTHER_SETUP_COSTS * parallel_setup_cost;
	path->total_cost = path->startup_cost + run_cost / count_participants(path);
	if (is_disabled(subject, pruning))
		compat_disable_path(path);
}
