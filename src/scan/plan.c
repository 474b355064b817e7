/*
 * plan.c
 *	  Turns a path into a plan, and reads the plan back.
 *
 * Plans are copied and sent to parallel workers, so all that they hold must be nodes. Arrays
 * travel as bytea constants, which the executor uses where they lie.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/rel.h"

#include "scan/execute.h"
#include "scan/plan.h"
#include "scan/pruning.h"

/* The members of custom_private. The columns are those returned in a path, and all in a plan. */
enum
{
	PRIVATE_BACKWARD,
	PRIVATE_HANDLES,
	PRIVATE_COLUMNS,
	PRIVATE_INDEX, /* a list of its OID, or NIL */

	/* In a plan only. */
	PRIVATE_COMPARISONS,
	PRIVATE_INDEX_IS_LOCAL
};

/* custom_exprs has a list per ClauseGroup, and then the values. */
#define EXPRESSIONS_VALUES CLAUSE_GROUPS

static Plan *plan_from_path(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist,
							List *clauses, List *children);

static const CustomPathMethods wide_path_methods = {
	.CustomName = WIDE_SCAN_NAME,
	.PlanCustomPath = plan_from_path,
};

const CustomScanMethods wide_scan_methods = {
	.CustomName = WIDE_SCAN_NAME,
	.CreateCustomScanState = execute_create_state,
};

/* A constant of "size" zero bytes, aligned for an int. */
static Const *
make_bytes(size_t size)
{
	bytea *bytes = palloc0(VARHDRSZ + size);

	SET_VARSIZE(bytes, VARHDRSZ + size);
	return makeConst(BYTEAOID, -1, InvalidOid, -1, PointerGetDatum(bytes), false, false);
}

static void *
bytes_of(const Const *constant)
{
	return VARDATA(DatumGetPointer(constant->constvalue));
}

/*
 * The path keeps no clauses, so that there is nothing to translate when a partitionwise join moves
 * it. It does keep the returned columns, since the planner later overwrites the rel's target.
 */
void
plan_prepare_path(CustomPath *path, const PathChoices *choices, const IndexOptInfo *index)
{
	List *returned = NIL;
	int member = -1;

	while ((member = bms_next_member(choices->returned, member)) >= 0)
		returned = lappend_int(returned, member);

	path->methods = &wide_path_methods;
	path->custom_private = list_make4(makeBoolean(choices->backward), makeInteger(choices->handles),
									  returned, index ? list_make1_oid(index->indexoid) : NIL);
}

static Const *
pack_wanted(const ScanSubject *subject, List *returned, List *filter)
{
	TupleDesc descriptor = RelationGetDescr(subject->relation);
	Const *packed = make_bytes(descriptor->natts * sizeof(bool));
	bool *wanted = bytes_of(packed);
	Bitmapset *used = NULL;
	bool whole_row;
	ListCell *cell;

	pull_varattnos((Node *) filter, subject->rel->relid, &used);
	foreach(cell, returned)
		used = bms_add_member(used, lfirst_int(cell));

	whole_row = bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, used);
	for (int i = 0; i < descriptor->natts; i++)
		wanted[i] = !TupleDescAttr(descriptor, i)->attisdropped &&
					(whole_row || bms_is_member(i + 1 - FirstLowInvalidHeapAttributeNumber, used));
	return packed;
}

static Const *
pack_comparisons(List *conditions)
{
	Const *packed = make_bytes(list_length(conditions) * sizeof(Comparison));
	Comparison *next = bytes_of(packed);
	ListCell *cell;

	foreach(cell, conditions)
		*next++ = ((Condition *) lfirst(cell))->comparison;
	return packed;
}

static ClauseGroup
group_of(const ScanSubject *subject, const Condition *condition)
{
	int position = condition->comparison.position;

	if (subject->index != NULL)
		return condition->comparison.use == USE_ROUTE ? CLAUSES_PARTITION : CLAUSES_INDEX;
	if (position == POSITION_TOKEN)
		return CLAUSES_TOKEN;
	return position < subject->layout.npartition ? CLAUSES_PARTITION : CLAUSES_CLUSTERING;
}

static List *
pack_expressions(const ScanSubject *subject, List *conditions)
{
	List *groups[CLAUSE_GROUPS] = {NIL};
	List *values = NIL;
	ListCell *cell;

	foreach(cell, conditions)
	{
		Condition *condition = lfirst(cell);
		List **group = &groups[group_of(subject, condition)];

		values = lappend(values, condition->value);
		if (condition->comparison.use != USE_ZONE && condition->comparison.use != USE_BOUND_TAIL)
			*group = list_append_unique_ptr(*group, condition->source->clause);
	}
	return list_make5(groups[CLAUSES_TOKEN], groups[CLAUSES_PARTITION], groups[CLAUSES_CLUSTERING],
					  groups[CLAUSES_INDEX], values);
}

static ScanSubject
subject_of_path(const ScanSubject *table, const CustomPath *path)
{
	List *index_ids = list_nth(path->custom_private, PRIVATE_INDEX);
	ListCell *cell;

	foreach(cell, table->rel->indexlist)
	{
		if (list_member_oid(index_ids, lfirst_node(IndexOptInfo, cell)->indexoid))
			return subject_of_index(table, lfirst(cell));
	}
	Assert(index_ids == NIL);
	return *table;
}

static Plan *
plan_from_path(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist, List *clauses,
			   List *children)
{
	Relation relation = table_open(planner_rt_fetch(rel->relid, root)->relid, NoLock);
	ScanSubject table = scan_subject(root, rel, relation);
	ScanSubject subject = subject_of_path(&table, path);
	Pruning pruning = pruning_from_clauses(&subject, clauses);
	List *filter = extract_actual_clauses(pruning.filter, false);
	List *chosen = path->custom_private;
	CustomScan *scan = makeNode(CustomScan);

	scan->scan.plan.targetlist = tlist;
	scan->scan.plan.qual = filter;
	scan->scan.scanrelid = rel->relid;
	scan->flags = path->flags;
	scan->methods = &wide_scan_methods;
	scan->custom_exprs = pack_expressions(&subject, pruning.conditions);
	scan->custom_private =
		list_make5(list_nth(chosen, PRIVATE_BACKWARD), list_nth(chosen, PRIVATE_HANDLES),
				   pack_wanted(&subject, list_nth(chosen, PRIVATE_COLUMNS), filter),
				   list_nth(chosen, PRIVATE_INDEX), pack_comparisons(pruning.conditions));
	scan->custom_private =
		lappend(scan->custom_private, makeBoolean(subject_is_local_index(&subject)));

	/* A change to the index alone must invalidate the plan too. */
	root->glob->relationOids =
		list_concat(root->glob->relationOids, list_nth(chosen, PRIVATE_INDEX));

	table_close(relation, NoLock);
	return &scan->scan.plan;
}

ScanPlan
plan_read(const CustomScan *scan)
{
	List *index_ids = list_nth(scan->custom_private, PRIVATE_INDEX);
	ScanPlan plan = {
		.backward = boolVal(list_nth(scan->custom_private, PRIVATE_BACKWARD)),
		.handles = intVal(list_nth(scan->custom_private, PRIVATE_HANDLES)),
		.wanted = bytes_of(list_nth(scan->custom_private, PRIVATE_COLUMNS)),
		.index_id = index_ids ? linitial_oid(index_ids) : InvalidOid,
		.index_is_local = boolVal(list_nth(scan->custom_private, PRIVATE_INDEX_IS_LOCAL)),
		.comparisons = bytes_of(list_nth(scan->custom_private, PRIVATE_COMPARISONS)),
		.values = list_nth(scan->custom_exprs, EXPRESSIONS_VALUES),
	};

	plan.ncomparisons = list_length(plan.values);
	for (int group = 0; group < CLAUSE_GROUPS; group++)
		plan.clauses[group] = list_nth(scan->custom_exprs, group);
	return plan;
}
