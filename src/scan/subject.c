/*
 * subject.c
 *	  The table whose scan is being planned, and the key that it is read by: its own or an index's.
 */
#include "postgres.h"

#include "access/genam.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "index/secondary.h"
#include "scan/comparison.h"
#include "scan/subject.h"

ScanSubject
scan_subject(PlannerInfo *root, RelOptInfo *rel, Relation relation)
{
	const WideTable *table = wide_table_get(relation);

	return (ScanSubject) {
		.root = root,
		.rel = rel,
		.relation = relation,
		.layout = table->key_fits_columns ? table->ring->layout : (KeyLayout) {0},
		.nranges = table->ring->nranges,
		.is_unique =
			table->key_fits_columns && OidIsValid(RelationGetPrimaryKeyIndex(relation, false)),
	};
}

List *
subject_usable_indexes(const ScanSubject *table)
{
	List *secondary = secondary_index_list(table->relation);
	List *usable = NIL;
	ListCell *cell;

	foreach(cell, table->rel->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		if (list_member_oid(secondary, index->indexoid) && (index->indpred == NIL || index->predOK))
			usable = lappend(usable, index);
	}
	return usable;
}

ScanSubject
subject_of_index(const ScanSubject *table, IndexOptInfo *index)
{
	/* The planner has locked it. */
	Relation relation = index_open(index->indexoid, NoLock);
	const Ring *ring = secondary_ring(table->relation, relation);
	ScanSubject subject = *table;

	subject.layout = ring->layout;
	subject.layout.ncolumns = index->nkeycolumns;
	subject.nranges = ring->nranges;
	subject.is_unique = index->unique;
	subject.index = index;
	subject.table = table;

	index_close(relation, NoLock);
	return subject;
}

static Expr *
strip_relabeling(Expr *expression)
{
	while (IsA(expression, RelabelType))
		expression = ((RelabelType *) expression)->arg;
	return expression;
}

Var *
expression_as_column(const ScanSubject *subject, Expr *expression)
{
	Var *var = (Var *) strip_relabeling(expression);

	if (IsA(var, Var) && var->varno == subject->rel->relid && var->varlevelsup == 0 &&
		var->varattno > 0)
		return var;
	return NULL;
}

static bool
is_key_column(const ScanSubject *subject, Expr *expression, int position)
{
	Var *var;

	if (subject->index != NULL)
		return match_index_to_operand((Node *) expression, position, subject->index);

	var = expression_as_column(subject, expression);
	return var != NULL && var->varattno == subject->layout.columns[position].attnum;
}

int
subject_key_position(const ScanSubject *subject, Expr *expression)
{
	for (int position = 0; position < subject->layout.ncolumns; position++)
	{
		if (is_key_column(subject, expression, position))
			return position;
	}
	return POSITION_OUTSIDE_KEY;
}

Var *
subject_key_column(const ScanSubject *subject, int position)
{
	AttrNumber attnum = subject->layout.columns[position].attnum;
	Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(subject->relation), attnum - 1);

	return makeVar((int) subject->rel->relid, attnum, attribute->atttypid, attribute->atttypmod,
				   attribute->attcollation, 0);
}

Oid
subject_key_type(const ScanSubject *subject, int position)
{
	int attnum = subject->layout.columns[position].attnum;

	if (subject->index != NULL)
		return exprType(
			(Node *) list_nth_node(TargetEntry, subject->index->indextlist, position)->expr);
	return TupleDescAttr(RelationGetDescr(subject->relation), attnum - 1)->atttypid;
}
