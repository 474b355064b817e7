/*
 * definition.c
 *	  What a maintained view selects, and whether that can be maintained.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "rewrite/prs2lock.h"
#include "utils/lsyscache.h"

#include "base/access_method.h"
#include "base/compat.h"
#include "matview/definition.h"
#include "table/options.h"

#define HINT_BY_HAND "Leave out the key options, and refresh the view by hand."

bool
view_is_maintained(Relation relation)
{
	return relation->rd_rel->relkind == RELKIND_MATVIEW && is_wide_table(relation) &&
		   options_read(relation).partition_key != NIL;
}

void
view_refuse(Relation view, const char *detail, const char *hint)
{
	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("maintaining materialized view \"%s\" is not supported",
						   RelationGetRelationName(view)),
					errdetail_internal("%s", detail), errhint("%s", hint)));
}

/* A copy, since an invalidation may free the original. */
static Query *
stored_query(Relation view)
{
	if (view->rd_rules == NULL || view->rd_rules->numLocks != 1)
		elog(ERROR, "materialized view \"%s\" does not have exactly one rule",
			 RelationGetRelationName(view));
	return copyObject(linitial_node(Query, view->rd_rules->rules[0]->actions));
}

static int
base_index(const Query *query)
{
	return linitial_node(RangeTblRef, query->jointree->fromlist)->rtindex;
}

/* NULL if the query has no such clause. */
static const char *
clause_across_rows(const Query *query)
{
	if (query->setOperations)
		return "UNION, INTERSECT or EXCEPT";
	if (query->cteList)
		return "WITH";
	if (query->hasAggs)
		return "an aggregate";
	if (query->groupClause || query->groupingSets || query->havingQual)
		return "GROUP BY or HAVING";
	if (query->hasWindowFuncs)
		return "a window function";
	if (query->hasTargetSRFs)
		return "a set-returning function";
	if (query->hasSubLinks)
		return "a subquery";
	if (query->distinctClause)
		return "DISTINCT";
	if (query->limitCount || query->limitOffset)
		return "LIMIT or OFFSET";
	if (query->rowMarks)
		return "a locking clause";
	if (list_length(query->jointree->fromlist) > 1 ||
		(query->jointree->fromlist && IsA(linitial(query->jointree->fromlist), JoinExpr)))
		return "a join";
	return NULL;
}

static RangeTblEntry *
find_base(Relation view, const Query *query)
{
	const char *clause = clause_across_rows(query);
	RangeTblEntry *source;

	if (clause != NULL)
		view_refuse(view, psprintf("Its query uses %s.", clause), HINT_BY_HAND);
	source = query->jointree->fromlist ? rt_fetch(base_index(query), query->rtable) : NULL;
	if (source != NULL && source->relkind == RELKIND_PARTITIONED_TABLE)
		view_refuse(view, "Its query reads a partitioned table.",
					"Create a view of each partition.");
	if (source == NULL || source->rtekind != RTE_RELATION || source->relkind != RELKIND_RELATION)
		view_refuse(view, "Its query does not read an ordinary table.", HINT_BY_HAND);
	if (source->tablesample)
		view_refuse(view, "Its query uses TABLESAMPLE.", HINT_BY_HAND);
	return source;
}

static List *
columns_read(Relation view, Node *expressions, int varno)
{
	Bitmapset *members = NULL;
	List *columns = NIL;
	int member = -1;

	pull_varattnos(expressions, varno, &members);
	while ((member = bms_next_member(members, member)) >= 0)
		columns = lappend_int(columns, member + FirstLowInvalidHeapAttributeNumber);
	if (columns != NIL && linitial_int(columns) <= 0)
		view_refuse(view, "Its query uses a system column or a whole row.",
					"Name the columns that the view needs.");
	return columns;
}

/* ALTER TYPE ... ADD ATTRIBUTE changes its result for rows that are never written. */
static bool
contains_row_null_test(Node *node, void *context)
{
	return node != NULL && ((IsA(node, NullTest) && ((NullTest *) node)->argisrow) ||
							expression_tree_walker(node, contains_row_null_test, NULL));
}

ViewDefinition
view_definition(Relation view)
{
	Query *query = stored_query(view);
	ViewDefinition definition = {
		.query = query, .base_entry = find_base(view, query), .filter = query->jointree->quals};
	ListCell *cell;

	definition.base_id = definition.base_entry->relid;
	foreach(cell, query->targetList)
	{
		if (!lfirst_node(TargetEntry, cell)->resjunk)
			definition.targets = lappend(definition.targets, lfirst(cell));
	}
	if (contains_row_null_test((Node *) list_make2(definition.targets, definition.filter), NULL))
		view_refuse(view, "Its query tests whether a composite value is NULL.",
					"Test its fields instead.");
	definition.columns = columns_read(
		view, (Node *) list_make2(definition.targets, definition.filter), base_index(query));
	foreach(cell, definition.columns)
	{
		if (get_attgenerated(definition.base_id, (AttrNumber) lfirst_int(cell)) ==
			ATTRIBUTE_GENERATED_VIRTUAL)
			view_refuse(view, "Its query uses a virtual generated column.",
						"Use the column's expression instead.");
	}
	return definition;
}

void
view_refuse_mutable(Relation view)
{
	view_refuse(view, "Its query uses a function that is not immutable.", HINT_BY_HAND);
}
