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
	PRIVATE_COMPARISONS /* in a plan only */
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
plan_prepare_path(CustomPath *path, const PathChoices *choices)
{
	List *returned = NIL;
	int member = -1;

	while ((member = bms_next_member(choices->returned, member)) >= 0)
		returned = lappend_int(returned, member);

	path->methods = &wide_path_methods;
	path->custom_private =
		list_make3(makeBoolean(choices->backward), makeInteger(choices->handles), returned);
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
group_of(const KeyLayout *layout, const Condition *condition)
{
	int position = condition->comparison.position;

	if (position == POSITION_TOKEN)
		return CLAUSES_TOKEN;
	return position < layout->npartition ? CLAUSES_PARTITION : CLAUSES_CLUSTERING;
}

static List *
pack_expressions(const KeyLayout *layout, List *conditions)
{
	List *groups[CLAUSE_GROUPS] = {NIL};
	List *values = NIL;
	ListCell *cell;

	foreach(cell, conditions)
	{
		Condition *condition = lfirst(cell);
		List **group = &groups[group_of(layout, condition)];

		values = lappend(values, condition->value);
		if (condition->comparison.use == USE_CHOICE || condition->comparison.use == USE_BOUND)
			*group = list_append_unique_ptr(*group, condition->source->clause);
	}
	return list_make4(groups[CLAUSES_TOKEN], groups[CLAUSES_PARTITION], groups[CLAUSES_CLUSTERING],
					  values);
}

static Plan *
plan_from_path(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist, List *clauses,
			   List *children)
{
	Relation relation = table_open(planner_rt_fetch(rel->relid, root)->relid, NoLock);
	ScanSubject subject = scan_subject(root, rel, relation);
	Pruning pruning = pruning_from_clauses(&subject, clauses);
	List *filter = extract_actual_clauses(pruning.filter, false);
	List *chosen = path->custom_private;
	CustomScan *scan = makeNode(CustomScan);

	scan->scan.plan.targetlist = tlist;
	scan->scan.plan.qual = filter;
	scan->scan.scanrelid = rel->relid;
	scan->flags = path->flags;
	scan->methods = &wide_scan_methods;
	scan->custom_exprs = pack_expressions(&subject.layout, pruning.conditions);
	scan->custom_private =
		list_make4(list_nth(chosen, PRIVATE_BACKWARD), list_nth(chosen, PRIVATE_HANDLES),
				   pack_wanted(&subject, list_nth(chosen, PRIVATE_COLUMNS), filter),
				   pack_comparisons(pruning.conditions));

	table_close(relation, NoLock);
	return &scan->scan.plan;
}

ScanPlan
plan_read(const CustomScan *scan)
{
	ScanPlan plan = {
		.backward = boolVal(list_nth(scan->custom_private, PRIVATE_BACKWARD)),
		.handles = intVal(list_nth(scan->custom_private, PRIVATE_HANDLES)),
		.wanted = bytes_of(list_nth(scan->custom_private, PRIVATE_COLUMNS)),
		.comparisons = bytes_of(list_nth(scan->custom_private, PRIVATE_COMPARISONS)),
		.values = list_nth(scan->custom_exprs, EXPRESSIONS_VALUES),
	};

	plan.ncomparisons = list_length(plan.values);
	for (int group = 0; group < CLAUSE_GROUPS; group++)
		plan.clauses[group] = list_nth(scan->custom_exprs, group);
	return plan;
}
