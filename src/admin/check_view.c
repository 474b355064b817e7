/*
 * check_view.c
 *	  Describes the rows in which a maintained view differs from its query.
 */
#include "postgres.h"

#include "access/relation.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"

#include "admin/check_view.h"
#include "base/compat.h"
#include "matview/compare.h"
#include "matview/definition.h"
#include "table/table.h"

typedef struct ViewCheck
{
	ProblemReporter report;
	void *argument;
	bool shows_keys;
} ViewCheck;

static bool
may_read_all(Oid relation_id)
{
	return pg_class_aclcheck(relation_id, GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
		   check_enable_rls(relation_id, InvalidOid, true) != RLS_ENABLED;
}

static void
append_key(StringInfo text, Relation view, TupleTableSlot *row)
{
	const KeyLayout *layout = &wide_table_get(view)->ring->layout;

	for (int i = 0; i < layout->ncolumns; i++)
	{
		AttrNumber attnum = layout->columns[i].attnum;
		bool isnull;
		Datum value = slot_getattr(row, attnum, &isnull);
		Oid output;
		bool is_varlena;

		getTypeOutputInfo(TupleDescAttr(RelationGetDescr(view), attnum - 1)->atttypid, &output,
						  &is_varlena);
		appendStringInfo(text, "%s%s", i == 0 ? " with key (" : ", ",
						 isnull ? "null" : OidOutputFunctionCall(output, value));
	}
	appendStringInfoChar(text, ')');
}

static void
describe(Relation view, ViewDifference difference, TupleTableSlot *row, void *argument)
{
	static const char *const verbs[] = {[VIEW_ROW_MISSING] = "lacks a row",
										[VIEW_ROW_WRONG] = "has wrong values in a row",
										[VIEW_ROW_EXTRA] = "has an extra row"};
	const ViewCheck *check = argument;
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfo(&text, "View \"%s\" %s", RelationGetRelationName(view), verbs[difference]);
	if (check->shows_keys)
		append_key(&text, view, row);
	appendStringInfoChar(&text, '.');
	check->report(text.data, check->argument);
	pfree(text.data);
}

void
check_view(Oid view_id, ProblemReporter report, void *argument)
{
	Relation view = try_relation_open(view_id, AccessShareLock);

	if (view == NULL)
		return;
	if (RelationIsPopulated(view))
	{
		Relation base = relation_open(view_definition(view).base_id, AccessShareLock);
		Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
		ViewCheck check = {report, argument,
						   may_read_all(view_id) && may_read_all(RelationGetRelid(base))};

		view_compare(view, base, snapshot, describe, &check);
		UnregisterSnapshot(snapshot);
		relation_close(base, AccessShareLock);
	}
	relation_close(view, AccessShareLock);
}
