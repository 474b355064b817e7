/*
 * quota.c
 *	  Recognizes the queries that need only the first rows of each partition.
 *
 * They are DISTINCT or GROUP BY on partition columns, DISTINCT ON them, a bound on row_number()
 * over them, and a LIMIT; each in the clustering order or its reverse.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/fmgroids.h"

#include "base/compat.h"
#include "scan/batch_expr.h"
#include "scan/ordering.h"
#include "scan/quota.h"

static bool
keeps_partitions_whole(const ScanSubject *subject, List *grouping)
{
	ListCell *cell;

	foreach(cell, grouping)
	{
		Node *grouped = get_sortgroupclause_expr(lfirst(cell), subject->root->processed_tlist);

		if (subject_key_position(subject, (Expr *) grouped) >= subject->layout.npartition)
			return false;
	}
	return true;
}

static Quota
quota_in_order(const ScanSubject *subject, const Pruning *pruning, List *terms, List *pathkeys)
{
	for (int backward = 0; backward <= 1 && batch_expr_is_possible((Node *) terms); backward++)
		if (ordering_holds_in_partitions(subject, pruning, backward, pathkeys))
			return (Quota) {terms, backward};
	return (Quota) {0};
}

static Quota
quota_of_window(const ScanSubject *subject, const Pruning *pruning)
{
	const Query *query = subject->root->parse;
	const WindowClause *window = linitial(query->windowClause);
	Expr *bound = NULL;
	ListCell *cell;

	if (list_length(query->windowClause) > 1 || query->groupClause || query->distinctClause ||
		!keeps_partitions_whole(subject, window->partitionClause))
		return (Quota) {0};

	foreach(cell, find_window_functions((Node *) subject->root->processed_tlist, window->winref)
					  ->windowFuncs[window->winref])
	{
		if (lfirst_node(WindowFunc, cell)->winfnoid != F_ROW_NUMBER)
			return (Quota) {0};
		if (bound == NULL)
			bound = compat_window_bound(window, lfirst(cell));
	}
	if (bound == NULL || contain_var_clause((Node *) bound))
		return (Quota) {0};

	bound = (Expr *) coerce_to_target_type(NULL, (Node *) bound, exprType((Node *) bound), INT8OID,
										   -1, COERCION_IMPLICIT, COERCE_IMPLICIT_CAST, -1);
	if (bound == NULL)
		return (Quota) {0};
	return quota_in_order(subject, pruning,
						  list_make1(eval_const_expressions(subject->root, (Node *) bound)),
						  subject->root->window_pathkeys);
}

static Quota
quota_of_limit(const ScanSubject *subject, const Pruning *pruning)
{
	const Query *query = subject->root->parse;
	List *terms = list_make1(query->limitCount);

	if (query->limitCount == NULL || query->sortClause == NIL ||
		query->limitOption == LIMIT_OPTION_WITH_TIES)
		return (Quota) {0};
	if (query->limitOffset != NULL)
		terms = lappend(terms, query->limitOffset);
	return quota_in_order(subject, pruning, terms, subject->root->sort_pathkeys);
}

static bool
rows_go_straight_up(const ScanSubject *subject)
{
	PlannerInfo *root = subject->root;
	const Query *query = root->parse;

	return query->commandType == CMD_SELECT && subject->rel->reloptkind == RELOPT_BASEREL &&
		   bms_membership(root->all_baserels) == BMS_SINGLETON && !query->hasAggs &&
		   !query->groupingSets && !root->hasHavingQual && !query->hasTargetSRFs &&
		   !query->rowMarks;
}

static bool
has_volatile_part(const ScanSubject *subject, const Pruning *pruning)
{
	return contain_volatile_functions(
		(Node *) list_make2(subject->root->processed_tlist, pruning->filter));
}

static Quota
find_quota(const ScanSubject *subject, const Pruning *pruning)
{
	const Query *query = subject->root->parse;
	List *grouping = query->groupClause ? query->groupClause : query->distinctClause;
	bool picks_by_order = query->groupClause == NIL && query->hasDistinctOn;

	if (query->hasWindowFuncs)
		return quota_of_window(subject, pruning);
	if (grouping == NIL)
		return quota_of_limit(subject, pruning);
	if (!keeps_partitions_whole(subject, grouping))
		return (Quota) {0};
	return quota_in_order(subject, pruning,
						  list_make1(makeConst(INT8OID, -1, InvalidOid, sizeof(int64),
											   Int64GetDatum(1), false, true)),
						  picks_by_order ? subject->root->sort_pathkeys : NIL);
}

Quota
quota_of_query(const ScanSubject *subject, const Pruning *pruning)
{
	const KeyLayout *layout = &subject->layout;
	Quota quota;

	if (layout->npartition == 0 || (subject->is_unique && layout->ncolumns == layout->npartition) ||
		!rows_go_straight_up(subject))
		return (Quota) {0};
	quota = find_quota(subject, pruning);
	return quota.terms == NIL || has_volatile_part(subject, pruning) ? (Quota) {0} : quota;
}
