/*
 * triggers.c
 *	  The internal triggers that tie a view to its base.
 *
 * They are part of the view: they are dropped with it and not alone, and pg_dump leaves them out.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/indexing.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "nodes/makefuncs.h"
#include "parser/parse_func.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "matview/capture.h"
#include "matview/definition.h"
#include "matview/triggers.h"

/* One of the extension's functions, which share a schema with the access method's handler. */
static Oid
function_named(Relation view, char *name)
{
	char *schema = get_namespace_name(get_func_namespace(view->rd_amhandler));

	return LookupFuncName(list_make2(makeString(schema), makeString(name)), 0, NULL, false);
}

/* Not the whole row, which would fetch the TOASTed values that the view has no use for. */
static Expr *
row_of(Relation base, int varno, List *columns)
{
	RowExpr *row = makeNode(RowExpr);
	ListCell *cell;

	row->row_typeid = RECORDOID;
	row->row_format = COERCE_EXPLICIT_CALL;
	row->location = -1;
	foreach(cell, columns)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(base), lfirst_int(cell) - 1);

		row->args = lappend(row->args, makeVar(varno, column->attnum, column->atttypid,
											   column->atttypmod, column->attcollation, 0));
	}
	return (Expr *) row;
}

static Node *
capture_call(Relation view, Relation base, int event)
{
	List *columns = view_definition(view).columns;
	Expr *no_row = (Expr *) makeNullConst(RECORDOID, -1, InvalidOid);
	Const *view_id = makeConst(REGCLASSOID, -1, InvalidOid, sizeof(Oid),
							   ObjectIdGetDatum(RelationGetRelid(view)), false, true);
	Expr *old_row = event == TRIGGER_TYPE_INSERT ? no_row : row_of(base, PRS2_OLD_VARNO, columns);
	Expr *new_row = event == TRIGGER_TYPE_DELETE ? no_row : row_of(base, PRS2_NEW_VARNO, columns);

	return (Node *) makeFuncExpr(function_named(view, "capture_change"), BOOLOID,
								 list_make3(view_id, old_row, new_row), InvalidOid, InvalidOid,
								 COERCE_EXPLICIT_CALL);
}

static void
create_trigger(Relation view, Relation base, int event)
{
	CreateTrigStmt *statement = makeNode(CreateTrigStmt);
	ObjectAddress owner = {RelationRelationId, RelationGetRelid(view)};
	ObjectAddress trigger;

	/* Conditions are evaluated in the order of the names, and another might change the row. */
	statement->trigname = "!maintain_view";
	statement->timing = TRIGGER_TYPE_AFTER;
	statement->events = (int16) event;
	statement->row = event != TRIGGER_TYPE_TRUNCATE;
	statement->args = list_make1(makeString(psprintf("%u", RelationGetRelid(view))));

	trigger = CreateTriggerFiringOn(statement, NULL, RelationGetRelid(base), InvalidOid, InvalidOid,
									InvalidOid, function_named(view, "refill_view"), InvalidOid,
									statement->row ? capture_call(view, base, event) : NULL, true,
									false, TRIGGER_FIRES_ALWAYS);
	recordDependencyOn(&trigger, &owner, DEPENDENCY_INTERNAL);
	CommandCounterIncrement();
}

void
view_triggers_create(Relation view, Relation base)
{
	create_trigger(view, base, TRIGGER_TYPE_INSERT);
	create_trigger(view, base, TRIGGER_TYPE_UPDATE);
	create_trigger(view, base, TRIGGER_TYPE_DELETE);
	create_trigger(view, base, TRIGGER_TYPE_TRUNCATE);
}

static bool
is_view_trigger(bool internal, Oid function_id)
{
	FmgrInfo function;

	if (!internal)
		return false;
	fmgr_info(function_id, &function);
	return function.fn_addr == widecol_refill_view;
}

List *
views_of_table(Relation base)
{
	/* Looking up a function may take in an invalidation, which would free the original. */
	const TriggerDesc *triggers = CopyTriggerDesc(base->trigdesc);
	List *views = NIL;

	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		if (is_view_trigger(trigger->tgisinternal, trigger->tgfoid))
			views = list_append_unique_oid(views, atooid(trigger->tgargs[0]));
	}
	return views;
}

/* The caches do not show the current command's changes yet. */
static HeapTuple
copy_newest_trigger(Relation catalog, Oid trigger_id)
{
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_trigger_oid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(trigger_id));
	scan = systable_beginscan(catalog, TriggerOidIndexId, true, SnapshotSelf, 1, &key);
	tuple = heap_copytuple(systable_getnext(scan));
	systable_endscan(scan);
	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "could not find trigger %u", trigger_id);
	return tuple;
}

/* An error would be plainer, but a data-only restore says DISABLE TRIGGER ALL and must go on. */
void
view_trigger_keep_enabled(Oid trigger_id)
{
	Relation catalog = table_open(TriggerRelationId, RowExclusiveLock);
	HeapTuple tuple = copy_newest_trigger(catalog, trigger_id);
	Form_pg_trigger trigger = (Form_pg_trigger) GETSTRUCT(tuple);

	if (trigger->tgenabled != TRIGGER_FIRES_ALWAYS &&
		is_view_trigger(trigger->tgisinternal, trigger->tgfoid))
	{
		CommandCounterIncrement();
		trigger->tgenabled = TRIGGER_FIRES_ALWAYS;
		CatalogTupleUpdate(catalog, &tuple->t_self, tuple);
	}
	table_close(catalog, RowExclusiveLock);
}
