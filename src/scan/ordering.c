/*
 * ordering.c
 *	  The order in which a scan returns its rows, in the planner's terms.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "base/compat.h"
#include "scan/ordering.h"
#include "table/key_types.h"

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
column_pathkey(const ScanSubject *subject, int position, bool backward)
{
	const KeyColumn *column = &subject->layout.columns[position];
	Var *var = subject_key_column(subject, position);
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

/* The order of the rows that agree on the key columns before "first". */
static List *
pathkeys_from(const ScanSubject *subject, const Pruning *pruning, int first, bool backward)
{
	List *pathkeys = NIL;

	for (int position = first; position < subject->layout.ncolumns; position++)
	{
		PathKey *pathkey = column_pathkey(subject, position, backward);

		if (pathkey == NULL && !pruning->is_fixed[position])
			break;
		if (pathkey != NULL && !is_redundant(pathkey, pathkeys))
			pathkeys = lappend(pathkeys, pathkey);
	}
	return pathkeys;
}

List *
ordering_pathkeys(const ScanSubject *subject, const Pruning *pruning, bool backward)
{
	if (!has_useful_pathkeys(subject->root, subject->rel) ||
		!pruning_is_one_partition(pruning, &subject->layout))
		return NIL;
	return truncate_useless_pathkeys(subject->root, subject->rel,
									 pathkeys_from(subject, pruning, 0, backward));
}

static bool
is_constant_in_partition(const ScanSubject *subject, const PathKey *pathkey)
{
	ListCell *cell;

	foreach(cell, pathkey->pk_eclass->ec_members)
	{
		const EquivalenceMember *member = lfirst(cell);

		if (subject_key_position(subject, member->em_expr) < subject->layout.npartition &&
			lookup_type_cache(member->em_datatype, TYPECACHE_BTREE_OPFAMILY)->btree_opf ==
				pathkey->pk_opfamily)
			return true;
	}
	return false;
}

bool
ordering_holds_in_partitions(const ScanSubject *subject, const Pruning *pruning, bool backward,
							 List *pathkeys)
{
	List *varying = NIL;
	ListCell *cell;

	foreach(cell, pathkeys)
	{
		if (!is_constant_in_partition(subject, lfirst(cell)))
			varying = lappend(varying, lfirst(cell));
	}
	return pathkeys_contained_in(
		varying, pathkeys_from(subject, pruning, subject->layout.npartition, backward));
}
