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
	PRIVATE_BATCHED,
	PRIVATE_HANDLES,
	PRIVATE_COLUMNS,
	PRIVATE_INDEX, /* a list of its OID, or NIL */
	PRIVATE_QUOTA, /* in a plan, it is among the expressions */

	/* In a plan only. */
	PRIVATE_COMPARISONS,
	PRIVATE_INDEX_IS_LOCAL
};

/* custom_exprs has a list per ClauseGroup, and then these. */
#define EXPRESSIONS_VALUES CLAUSE_GROUPS
#define EXPRESSIONS_QUOTA (CLAUSE_GROUPS + 1)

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
	path->custom_private = list_make5(makeBoolean(choices->backward), makeBoolean(choices->batched),
									  makeInteger(choices->handles), returned,
									  index ? list_make1_oid(index->indexoid) : NIL);
	path->custom_private = lappend(path->custom_private, choices->quota);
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

static int
number_among(List *quals, const Expr *qual)
{
	ListCell *cell;

	foreach(cell, quals)
	{
		if (lfirst(cell) == qual)
			return foreach_current_index(cell) + 1;
	}
	return 0;
}

static Const *
pack_comparisons(List *conditions, List *filter)
{
	Const *packed = make_bytes(list_length(conditions) * sizeof(Comparison));
	Comparison *next = bytes_of(packed);
	ListCell *cell;

	foreach(cell, conditions)
	{
		const Condition *condition = lfirst(cell);

		*next = condition->comparison;
		if (next->use == USE_ZONE && condition->exact)
			next->qual_number = number_among(filter, condition->source->clause);
		next++;
	}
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
	scan->custom_exprs = lappend(pack_expressions(&subject, pruning.conditions),
								 copyObjectImpl(list_nth(chosen, PRIVATE_QUOTA)));
	scan->custom_private =
		list_concat_copy(chosen, list_make2(pack_comparisons(pruning.conditions, filter),
											makeBoolean(subject_is_local_index(&subject))));
	lfirst(list_nth_cell(scan->custom_private, PRIVATE_COLUMNS)) =
		pack_wanted(&subject, list_nth(chosen, PRIVATE_COLUMNS), filter);
	lfirst(list_nth_cell(scan->custom_private, PRIVATE_QUOTA)) = NIL;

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
		.batched = boolVal(list_nth(scan->custom_private, PRIVATE_BATCHED)),
		.quota = list_nth(scan->custom_exprs, EXPRESSIONS_QUOTA),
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
