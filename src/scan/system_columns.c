/*
 * system_columns.c
 *	  What a query may do with a widecol table's system columns.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/heap.h"
#include "catalog/pg_operator.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "scan/system_columns.h"

static bool
has_attribute(const Bitmapset *attributes, int attnum)
{
	return bms_is_member(attnum - FirstLowInvalidHeapAttributeNumber, attributes);
}

static void
refuse_transaction_columns(Relation relation, const Bitmapset *used)
{
	for (int attnum = MaxCommandIdAttributeNumber; attnum <= MinTransactionIdAttributeNumber;
		 attnum++)
	{
		if (has_attribute(used, attnum))
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("system column \"%s\" is not supported on widecol table \"%s\"",
						   NameStr(SystemAttributeDefinition(attnum)->attname),
						   RelationGetRelationName(relation)),
					errhint("To detect changes to a row, keep a version number in a column."));
	}
}

static bool
is_own_ctid(const ScanSubject *subject, Node *node)
{
	return IsA(node, Var) && ((Var *) node)->varno == subject->rel->relid &&
		   ((Var *) node)->varattno == SelfItemPointerAttributeNumber;
}

/* What a subquery gives, such as min(ctid), is taken on trust. */
static bool
may_be_ctid_of_row(const ScanSubject *subject, Node *node)
{
	if (IsA(node, Var) && !IS_SPECIAL_VARNO(((Var *) node)->varno))
	{
		RTEKind source = planner_rt_fetch(((Var *) node)->varno, subject->root)->rtekind;

		return ((Var *) node)->varattno == SelfItemPointerAttributeNumber ||
			   source == RTE_SUBQUERY || source == RTE_CTE;
	}
	if (IsA(node, Param))
		return ((Param *) node)->paramkind == PARAM_EXEC;
	return IsA(node, SubPlan) || IsA(node, AlternativeSubPlan) || IsA(node, PlaceHolderVar);
}

static bool
is_ctid_range(const ScanSubject *subject, Oid operator_id, List *arguments)
{
	Node *left;
	Node *right;

	if (operator_id != TIDLessOperator && operator_id != TIDLessEqOperator &&
		operator_id != TIDGreaterOperator && operator_id != TIDGreaterEqOperator)
		return false;

	left = linitial(arguments);
	right = lsecond(arguments);
	return (is_own_ctid(subject, left) && !may_be_ctid_of_row(subject, right)) ||
		   (is_own_ctid(subject, right) && !may_be_ctid_of_row(subject, left));
}

static bool
contains_ctid_range(Node *node, void *subject)
{
	if (node == NULL)
		return false;
	if (IsA(node, RestrictInfo))
		return contains_ctid_range((Node *) ((RestrictInfo *) node)->clause, subject);
	if (IsA(node, OpExpr) &&
		is_ctid_range(subject, ((OpExpr *) node)->opno, ((OpExpr *) node)->args))
		return true;
	if (IsA(node, ScalarArrayOpExpr) && is_ctid_range(subject, ((ScalarArrayOpExpr *) node)->opno,
													  ((ScalarArrayOpExpr *) node)->args))
		return true;
	return expression_tree_walker(node, contains_ctid_range, subject);
}

/* Tools split a table by ctid ranges, which over handles would miss and repeat rows in silence. */
static void
refuse_ctid_ranges(const ScanSubject *subject)
{
	List *expressions = list_make3(subject->rel->baserestrictinfo, subject->rel->joininfo,
								   subject->root->processed_tlist);

	if (contains_ctid_range((Node *) expressions, (void *) subject))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("ranges of ctid are not supported on widecol table \"%s\"",
					   RelationGetRelationName(subject->relation)),
				errdetail("A ctid names a row for one transaction, and is not a place in a file."),
				errhint("Split the table by ranges of widecol.token() of its partition key."));
}

static bool
executor_may_ask_for_ctid(const PlannerInfo *root)
{
	return root->parse->commandType != CMD_SELECT || root->rowMarks != NIL;
}

HandleUse
system_columns_check(const ScanSubject *subject, const Bitmapset *returned)
{
	Bitmapset *filtered = NULL;
	Bitmapset *used;
	ListCell *cell;

	foreach(cell, subject->rel->baserestrictinfo)
		pull_varattnos((Node *) lfirst_node(RestrictInfo, cell)->clause, subject->rel->relid,
					   &filtered);
	used = bms_union(returned, filtered);

	refuse_transaction_columns(subject->relation, used);
	if (!has_attribute(used, SelfItemPointerAttributeNumber))
		return HANDLES_NONE;

	/* A policy, or an alias that the planner removed, can name ctid without its being selected. */
	if (executor_may_ask_for_ctid(subject->root) &&
		!has_attribute(compat_selected_columns(subject->root, subject->rel->relid),
					   SelfItemPointerAttributeNumber) &&
		!has_attribute(filtered, SelfItemPointerAttributeNumber))
		return HANDLES_PRIVATE;

	refuse_ctid_ranges(subject);
	return HANDLES_VISIBLE;
}
