/*
 * aggregate.c
 *	  Plans aggregates over one widecol table so that they work on batches.
 *
 * Our node stands where PostgreSQL would put a Partial Aggregate. PostgreSQL's own node finalizes,
 * and so takes care of equality, HAVING, spilling and the results of parallel workers.
 */
#include "postgres.h"

#include "access/table.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planner.h"
#include "optimizer/prep.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"

#include "aggregate/aggregate.h"
#include "aggregate/node.h"
#include "aggregate/transition.h"
#include "base/compat.h"
#include "scan/batch_expr.h"
#include "scan/costs.h"
#include "scan/paths.h"

/* An aggregate with no kernel costs this much more, once it has enough rows to want workers. */
#define BY_ROW_COST_SHARE 0.625
#define FEW_ROWS 1000

typedef struct Grouping
{
	PlannerInfo *root;
	RelOptInfo *rel;
	const GroupPathExtraData *extra;
	PathTarget *partial; /* what our node returns */
	double ngroups;
	int nby_row; /* aggregates that have no kernel */
} Grouping;

static create_upper_paths_hook_type previous_upper_paths_hook;

static Plan *
plan_from_path(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist, List *clauses,
			   List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = tlist;
	plan->custom_scan_tlist = make_tlist_from_pathtarget(path->path.pathtarget);
	plan->custom_plans = children;
	plan->methods = &wide_aggregate_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {
	.CustomName = WIDE_AGGREGATE_NAME,
	.PlanCustomPath = plan_from_path,
};

/* Besides the grouped columns, the keys include those that depend on them. NULL if it cannot be. */
static PathTarget *
make_partial_target(PlannerInfo *root, const PathTarget *final, Node *having)
{
	PathTarget *partial = create_empty_pathtarget();
	List *computed = having ? list_make1(having) : NIL;
	List *aggregates = NIL;
	ListCell *cell;

	foreach(cell, final->exprs)
	{
		Index reference = get_pathtarget_sortgroupref(final, foreach_current_index(cell));

		if (reference != 0 && get_sortgroupref_clause_noerr(reference, root->parse->groupClause))
			add_column_to_pathtarget(partial, lfirst(cell), reference);
		else
			computed = lappend(computed, lfirst(cell));
	}
	foreach(cell,
			pull_var_clause((Node *) computed, PVC_INCLUDE_AGGREGATES | PVC_RECURSE_WINDOWFUNCS |
												   PVC_INCLUDE_PLACEHOLDERS))
	{
		Aggref *aggregate = lfirst(cell);

		if (IsA(aggregate, GroupingFunc) ||
			(IsA(aggregate, Aggref) && !transition_is_possible(aggregate)))
			return NULL;
		if (!IsA(aggregate, Aggref))
			add_new_column_to_pathtarget(partial, lfirst(cell));
		else
		{
			aggregate = copyObject(aggregate);
			mark_partial_aggref(aggregate, AGGSPLIT_INITIAL_SERIAL);
			aggregates = lappend(aggregates, aggregate);
		}
	}
	add_new_columns_to_pathtarget(partial, aggregates);
	return set_pathtarget_cost_width(root, partial);
}

static Path *
make_partial_path(const Grouping *grouping, Path *scan)
{
	CustomPath *custom = makeNode(CustomPath);
	double steps = list_length(grouping->partial->exprs) * scan->rows * BATCH_COST_SHARE +
				   grouping->nby_row * Max(scan->rows - FEW_ROWS, 0) * BY_ROW_COST_SHARE;
	Path *path = &custom->path;

	custom->methods = &path_methods;
	custom->custom_paths = list_make1(scan);
	*path = *scan;
	path->parent = grouping->rel;
	path->pathtarget = grouping->partial;
	path->parallel_aware = false;
	path->parallel_safe &= grouping->rel->consider_parallel;
	path->rows = Min(grouping->ngroups, scan->rows);
	path->startup_cost = scan->total_cost + steps * cpu_operator_cost;
	path->total_cost = path->startup_cost + path->rows * cpu_tuple_cost;
	return path;
}

static void
add_final_path(const Grouping *grouping, Path *path)
{
	PlannerInfo *root = grouping->root;
	AggStrategy strategy = AGG_PLAIN;
	AggClauseCosts costs = {0};

	if (root->parse->groupClause != NIL)
		strategy = (grouping->extra->flags & GROUPING_CAN_USE_HASH) ? AGG_HASHED : AGG_SORTED;
	if (strategy == AGG_SORTED && root->group_pathkeys != NIL)
		path = (Path *) create_sort_path(root, grouping->rel, path, root->group_pathkeys, -1);

	get_agg_clause_costs(root, AGGSPLIT_FINAL_DESERIAL, &costs);
	add_path(grouping->rel, (Path *) create_agg_path(
								root, grouping->rel, path, grouping->rel->reltarget, strategy,
								AGGSPLIT_FINAL_DESERIAL, grouping_clauses(root),
								(List *) grouping->extra->havingQual, &costs, grouping->ngroups));
}

static int
count_without_kernel(List *outputs)
{
	int count = 0;
	ListCell *cell;

	foreach(cell, outputs)
		count +=
			IsA(lfirst(cell), Aggref) && kernel_for(((Aggref *) lfirst(cell))->aggfnoid) == NULL;
	return count;
}

static void
add_batch_paths(Grouping *grouping, const ScanSubject *subject)
{
	PlannerInfo *root = grouping->root;
	PathTarget *inputs = create_empty_pathtarget();
	bool by_row;
	Path *scan;

	grouping->nby_row = count_without_kernel(grouping->partial->exprs);
	by_row = grouping->nby_row > 0;
	inputs->exprs = aggregate_inputs(grouping->partial->exprs);
	if (!batch_expr_is_possible((Node *) inputs->exprs))
		return;
	scan = paths_make_batch_source(subject, set_pathtarget_cost_width(root, inputs), false, by_row);
	if (scan == NULL)
		return;
	grouping->ngroups = estimate_num_groups(
		root, get_sortgrouplist_exprs(root->parse->groupClause, grouping->extra->targetList),
		scan->rows, NULL, NULL);
	add_final_path(grouping, make_partial_path(grouping, scan));

	scan = grouping->rel->consider_parallel ? paths_make_batch_source(subject, inputs, true, by_row)
											: NULL;
	if (scan != NULL)
	{
		Path *partial = make_partial_path(grouping, scan);
		double rows = partial->rows * partial->parallel_workers;

		add_final_path(grouping, (Path *) create_gather_path(root, grouping->rel, partial,
															 grouping->partial, NULL, &rows));
	}
}

/* A gating node between ours and the scan could not hand on batches. */
static bool
is_plain_table(PlannerInfo *root, RelOptInfo *rel)
{
	const RangeTblEntry *rte =
		rel->reloptkind == RELOPT_BASEREL ? planner_rt_fetch(rel->relid, root) : NULL;

	return rte != NULL && rte->rtekind == RTE_RELATION && !rte->inh && rte->tablesample == NULL &&
		   !IS_DUMMY_REL(rel) && !root->hasPseudoConstantQuals;
}

static void
create_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
				   RelOptInfo *output, void *extra)
{
	Grouping grouping = {root, output, extra};
	Relation relation;

	if (previous_upper_paths_hook)
		previous_upper_paths_hook(root, stage, input, output, extra);
	if (stage != UPPERREL_GROUP_AGG || !(grouping.extra->flags & GROUPING_CAN_PARTIAL_AGG) ||
		!is_plain_table(root, input))
		return;

	relation = table_open(planner_rt_fetch(input->relid, root)->relid, NoLock);
	if (is_wide_table(relation))
		grouping.partial = make_partial_target(root, output->reltarget, grouping.extra->havingQual);
	if (grouping.partial != NULL)
	{
		ScanSubject subject = scan_subject(root, input, relation);

		add_batch_paths(&grouping, &subject);
	}
	table_close(relation, NoLock);
}

void
aggregate_init(void)
{
	RegisterCustomScanMethods(&wide_aggregate_methods);
	previous_upper_paths_hook = create_upper_paths_hook;
	create_upper_paths_hook = create_upper_paths;
}
