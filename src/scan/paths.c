/*
 * paths.c
 *	  The ways to scan a widecol table that the planner may choose from.
 *
 * A path always prunes by every clause that it has. Paths differ in the key that they read by, in
 * their direction, and in the other tables whose join clauses they have.
 */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/rel.h"

#include "scan/batch_expr.h"
#include "scan/costs.h"
#include "scan/ordering.h"
#include "scan/paths.h"
#include "scan/plan.h"
#include "scan/quota.h"
#include "scan/system_columns.h"

/* Past this many sets of outer tables, no more are made by combining others. */
#define MAX_OUTER_SETS 32

typedef struct ColumnSearch
{
	const ScanSubject *subject;
	int position;
} ColumnSearch;

static Path *
make_scan_path(const ScanSubject *subject, const PathChoices *choices)
{
	CustomPath *path = makeNode(CustomPath);

	path->path.pathtype = T_CustomScan;
	path->path.parent = subject->rel;
	path->path.pathtarget = subject->rel->reltarget;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->path.parallel_safe = subject->index == NULL && subject->rel->consider_parallel;
	if (subject->index == NULL && !choices->batched && choices->quota == NIL)
		path->flags |= CUSTOMPATH_SUPPORT_BACKWARD_SCAN;
	plan_prepare_path(path, choices, subject->index);
	return &path->path;
}

static void
add_scan_path(const ScanSubject *subject, const PathChoices *choices, const Pruning *pruning,
			  ParamPathInfo *parameters, List *pathkeys)
{
	Path *path = make_scan_path(subject, choices);

	path->param_info = parameters;
	path->pathkeys = pathkeys;
	cost_wide_scan(path, subject, pruning, choices);
	add_path(subject->rel, path);
}

/* Processes share a scan by its tokens, so it must not be one of listed partitions. */
static int
count_workers(const ScanSubject *subject, const Pruning *pruning)
{
	RelOptInfo *rel = subject->rel;

	if (!rel->consider_parallel || rel->lateral_relids != NULL || pruning->nchosen > 0)
		return 0;
	return compute_parallel_worker(rel, cost_heap_pages(subject, pruning), -1,
								   max_parallel_workers_per_gather);
}

/* Serial if there are no workers. */
static Path *
make_shared_path(const ScanSubject *subject, const PathChoices *choices, const Pruning *pruning,
				 PathTarget *target, int nworkers)
{
	Path *path = make_scan_path(subject, choices);

	path->pathtarget = target;
	path->parallel_aware = nworkers > 0;
	path->parallel_workers = nworkers;
	cost_wide_scan(path, subject, pruning, choices);
	return path;
}

static Pruning
prune_with(const ScanSubject *subject, const ParamPathInfo *parameters)
{
	List *clauses = subject->rel->baserestrictinfo;

	if (parameters != NULL)
		clauses = list_concat_copy(clauses, parameters->ppi_clauses);
	return pruning_from_clauses(subject, clauses);
}

/* What a path needs that takes no join clauses: only the tables that it refers to laterally. */
static ParamPathInfo *
least_parameters(const ScanSubject *subject)
{
	return get_baserel_parampathinfo(subject->root, subject->rel, subject->rel->lateral_relids);
}

static bool
filters_in_batches(const PathChoices *choices, const Pruning *pruning)
{
	return choices->handles != HANDLES_VISIBLE &&
		   batch_expr_is_possible((Node *) extract_actual_clauses(pruning->filter, false));
}

static void
add_quota_path(const ScanSubject *subject, PathChoices choices, const Pruning *pruning)
{
	Quota quota = quota_of_query(subject, pruning);

	choices.quota = quota.terms;
	choices.backward = quota.backward;
	if (quota.terms != NIL)
		add_scan_path(subject, &choices, pruning, NULL, NIL);
}

/* People expect a partition's rows in order, and a query that stops early wants few filtered. */
static void
add_whole_table_paths(const ScanSubject *subject, PathChoices choices, const Pruning *pruning,
					  ParamPathInfo *parameters)
{
	int nworkers = count_workers(subject, pruning);

	choices.batched = subject->root->tuple_fraction <= 0 && filters_in_batches(&choices, pruning);
	add_scan_path(subject, &choices, pruning, parameters, NIL);
	if (nworkers > 0)
		add_partial_path(subject->rel, make_shared_path(subject, &choices, pruning,
														subject->rel->reltarget, nworkers));
}

static void
add_partition_paths(const ScanSubject *subject, PathChoices choices, const Pruning *pruning,
					ParamPathInfo *parameters)
{
	List *reversed = ordering_pathkeys(subject, pruning, true);

	add_scan_path(subject, &choices, pruning, parameters,
				  ordering_pathkeys(subject, pruning, false));
	choices.backward = true;
	if (reversed != NIL)
		add_scan_path(subject, &choices, pruning, parameters, reversed);
}

static void
add_plain_paths(const ScanSubject *subject, PathChoices choices)
{
	ParamPathInfo *parameters = least_parameters(subject);
	Pruning pruning = prune_with(subject, parameters);

	if (pruning.nchosen > 0)
		add_partition_paths(subject, choices, &pruning, parameters);
	else
		add_whole_table_paths(subject, choices, &pruning, parameters);
	if (parameters == NULL && !pruning_is_one_partition(&pruning, &subject->layout))
		add_quota_path(subject, choices, &pruning);
}

Path *
paths_make_batch_source(const ScanSubject *subject, PathTarget *target, bool parallel, bool by_row)
{
	Pruning pruning = prune_with(subject, NULL);
	PathChoices choices = {.batched = true, .by_row = by_row};
	int nworkers = parallel ? count_workers(subject, &pruning) : 0;

	pull_varattnos((Node *) target->exprs, subject->rel->relid, &choices.returned);
	choices.handles = system_columns_check(subject, choices.returned);
	if (choices.handles != HANDLES_NONE || !filters_in_batches(&choices, &pruning) ||
		(parallel && nworkers == 0))
		return NULL;
	return make_shared_path(subject, &choices, &pruning, target, nworkers);
}

static bool
member_is_column(PlannerInfo *root, RelOptInfo *rel, EquivalenceClass *class,
				 EquivalenceMember *member, void *argument)
{
	const ColumnSearch *search = argument;

	return subject_key_position(search->subject, member->em_expr) == search->position;
}

static bool
tests_key(const ScanSubject *subject, RestrictInfo *clause)
{
	List *conditions = conditions_of_clause(subject, clause);

	return conditions != NIL &&
		   ((Condition *) linitial(conditions))->comparison.position != POSITION_OUTSIDE_KEY;
}

/* The join clauses that could help to prune. */
static List *
key_join_clauses(const ScanSubject *subject)
{
	RelOptInfo *rel = subject->rel;
	List *clauses = NIL;
	ListCell *cell;

	for (int position = 0; rel->has_eclass_joins && position < subject->layout.ncolumns; position++)
	{
		ColumnSearch search = {subject, position};

		clauses = list_concat(
			clauses, generate_implied_equalities_for_column(subject->root, rel, member_is_column,
															&search, rel->lateral_referencers));
	}
	foreach(cell, rel->joininfo)
	{
		if (join_clause_is_movable_to(lfirst(cell), rel) && tests_key(subject, lfirst(cell)))
			clauses = lappend(clauses, lfirst(cell));
	}
	return clauses;
}

static List *
append_new_set(List *sets, Relids set)
{
	ListCell *cell;

	foreach(cell, sets)
	{
		if (bms_equal(lfirst(cell), set))
			return sets;
	}
	return lappend(sets, set);
}

/* The sets of outer tables to try. A key may take its columns from several tables. */
static List *
outer_sets(const ScanSubject *subject)
{
	List *sets = NIL;
	ListCell *cell;

	foreach(cell, key_join_clauses(subject))
	{
		Relids outer =
			bms_difference(lfirst_node(RestrictInfo, cell)->clause_relids, subject->rel->relids);
		int nearlier = list_length(sets);

		outer = bms_add_members(outer, subject->rel->lateral_relids);
		sets = append_new_set(sets, outer);
		for (int i = 0; i < nearlier && list_length(sets) < MAX_OUTER_SETS; i++)
			sets = append_new_set(sets, bms_union(list_nth(sets, i), outer));
	}
	return sets;
}

static bool
seeks_by_join(const Pruning *pruning, const ParamPathInfo *parameters)
{
	ListCell *cell;

	foreach(cell, pruning->seeks)
	{
		if (list_member_ptr(parameters->ppi_clauses, lfirst(cell)))
			return true;
	}
	return false;
}

static void
add_join_paths(const ScanSubject *subject, const PathChoices *choices)
{
	ListCell *cell;

	foreach(cell, outer_sets(subject))
	{
		ParamPathInfo *parameters =
			get_baserel_parampathinfo(subject->root, subject->rel, lfirst(cell));
		Pruning pruning = prune_with(subject, parameters);

		if (parameters != NULL && seeks_by_join(&pruning, parameters))
			add_scan_path(subject, choices, &pruning, parameters, NIL);
	}
}

static void
add_index_paths(const ScanSubject *table, const PathChoices *choices, IndexOptInfo *index)
{
	ScanSubject subject = subject_of_index(table, index);
	ParamPathInfo *parameters = least_parameters(&subject);
	Pruning pruning = prune_with(&subject, parameters);

	/* A partial index may be worth reading whole. */
	if (pruning.seeks != NIL || index->indpred != NIL)
		add_scan_path(&subject, choices, &pruning, parameters, NIL);
	add_join_paths(&subject, choices);
}

/* Only core's scan by ctid can evaluate WHERE CURRENT OF. */
static bool
is_current_of(const RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->baserestrictinfo)
	{
		if (IsA(lfirst_node(RestrictInfo, cell)->clause, CurrentOfExpr))
			return true;
	}
	return false;
}

static void
keep_sample_paths(RelOptInfo *rel)
{
	ListCell *cell;

	foreach(cell, rel->pathlist)
		((Path *) lfirst(cell))->parallel_safe &= rel->consider_parallel;
}

void
paths_replace(const ScanSubject *subject, const RangeTblEntry *rte)
{
	RelOptInfo *rel = subject->rel;
	PathChoices choices = {0};
	ListCell *cell;

	pull_varattnos((Node *) rel->reltarget->exprs, rel->relid, &choices.returned);
	choices.handles = system_columns_check(subject, choices.returned);

	/* A handle means nothing to another process. */
	if (choices.handles != HANDLES_NONE)
		rel->consider_parallel = false;
	if (rte->tablesample != NULL)
	{
		keep_sample_paths(rel);
		return;
	}

	/* Paths by ctid are made anew, since one that is now discarded may have displaced them. */
	rel->pathlist = NIL;
	rel->partial_pathlist = NIL;
	if (choices.handles != HANDLES_NONE)
		create_tidscan_paths(subject->root, rel);
	if (is_current_of(rel))
		return;
	add_plain_paths(subject, choices);
	add_join_paths(subject, &choices);
	foreach(cell, subject_usable_indexes(subject))
		add_index_paths(subject, &choices, lfirst(cell));
}
