/*
 * ordering.c
 *	  The order in which a scan returns its rows, in the planner's terms.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "base/compat.h"
#include "scan/ordering.h"
#include "table/key_types.h"

static bool
reads_one_partition(const KeyLayout *layout, const Pruning *pruning)
{
	for (int position = 0; position < layout->npartition; position++)
	{
		if (!pruning->is_fixed[position])
			return false;
	}
	return pruning->nchosen > 0;
}

/* NULL unless the keys are in this collation's order, and the query cares for that order. */
static PathKey *
collated_pathkey(const ScanSubject *subject, const KeyColumn *column, Var *var, Oid collation,
				 bool backward)
{
	TypeCacheEntry *type;
	Node *sorted;
	List *pathkeys;

	if (!key_kind_sorts_as_sql(column->kind, collation))
		return NULL;

	type = lookup_type_cache(var->vartype, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	sorted = applyRelabelType((Node *) var, var->vartype, var->vartypmod, collation,
							  COERCE_IMPLICIT_CAST, -1, false);

	/* This puts NULLs last under "<" and first under ">", as the keys do. */
	pathkeys = build_expression_pathkey(
		subject->root, (Expr *) sorted,
		column->descending == backward ? type->lt_opr : type->gt_opr, subject->rel->relids, false);
	return pathkeys ? linitial(pathkeys) : NULL;
}

static PathKey *
column_pathkey(const ScanSubject *subject, const KeyColumn *column, bool backward)
{
	Form_pg_attribute attribute =
		TupleDescAttr(RelationGetDescr(subject->relation), column->attnum - 1);
	Var *var = makeVar(subject->rel->relid, column->attnum, attribute->atttypid,
					   attribute->atttypmod, attribute->attcollation, 0);
	PathKey *pathkey = collated_pathkey(subject, column, var, var->varcollid, backward);

	/* Whatever a column's collation is, the query may ask for COLLATE "C". */
	if (pathkey == NULL && OidIsValid(var->varcollid) && var->varcollid != C_COLLATION_OID)
		pathkey = collated_pathkey(subject, column, var, C_COLLATION_OID, backward);
	return pathkey;
}

static bool
is_redundant(const PathKey *pathkey, List *pathkeys)
{
	ListCell *cell;

	foreach(cell, pathkeys)
	{
		if (lfirst_node(PathKey, cell)->pk_eclass == pathkey->pk_eclass)
			return true;
	}
	return EC_MUST_BE_REDUNDANT(pathkey->pk_eclass);
}

List *
ordering_pathkeys(const ScanSubject *subject, const Pruning *pruning, bool backward)
{
	List *pathkeys = NIL;

	if (!has_useful_pathkeys(subject->root, subject->rel) ||
		!reads_one_partition(&subject->layout, pruning))
		return NIL;

	for (int position = 0; position < subject->layout.ncolumns; position++)
	{
		PathKey *pathkey = column_pathkey(subject, &subject->layout.columns[position], backward);

		if (pathkey == NULL && !pruning->is_fixed[position])
			break;
		if (pathkey != NULL && !is_redundant(pathkey, pathkeys))
			pathkeys = lappend(pathkeys, pathkey);
	}
	return truncate_useless_pathkeys(subject->root, subject->rel, pathkeys);
}
