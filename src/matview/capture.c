/*
 * capture.c
 *	  The functions that a view's triggers call.
 *
 * The work for a row is done by its trigger's WHEN condition, which then says false. PostgreSQL
 * evaluates that as soon as the row is written, whoever writes it. So no event is queued, changes
 * arrive in order even if other triggers rewrite the row, and those triggers find the view current.
 * The body of a trigger, for a row or for a statement, would give none of this.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "commands/trigger.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "matview/capture.h"
#include "matview/fill.h"
#include "matview/projection.h"
#include "matview/view_rows.h"

SQL_FUNCTION(widecol_capture_change);
PG_FUNCTION_INFO_V1(widecol_refill_view);

/* What one statement needs to maintain one view. */
typedef struct Capture
{
	Projection *projection;
	List *columns;
	TupleTableSlot *argument;
	TupleTableSlot *base_row; /* the other columns stay NULL */
	TupleTableSlot *old_row;
} Capture;

static TupleTableSlot *
create_slot(TupleDesc descriptor)
{
	return ExecStoreAllNullTuple(
		MakeSingleTupleTableSlot(CreateTupleDescCopy(descriptor), &TTSOpsVirtual));
}

static Capture *
create_capture(Relation view)
{
	Capture *capture = palloc(sizeof(Capture));
	ViewDefinition definition = view_definition(view);
	Relation base = table_open(definition.base_id, NoLock);
	TupleDesc argument = CreateTemplateTupleDesc(list_length(definition.columns));

	for (int i = 0; i < argument->natts; i++)
		TupleDescCopyEntry(argument, i + 1, RelationGetDescr(base),
						   list_nth_int(definition.columns, i));
	capture->columns = definition.columns;
	capture->argument = create_slot(argument);
	capture->base_row = create_slot(RelationGetDescr(base));
	capture->old_row = create_slot(RelationGetDescr(view));
	capture->projection =
		projection_create(view, &definition, capture->base_row->tts_tupleDescriptor);
	table_close(base, NoLock);
	return capture;
}

static Capture *
capture_of(FmgrInfo *function, Relation view)
{
	if (function->fn_extra == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(function->fn_mcxt);

		function->fn_extra = create_capture(view);
		MemoryContextSwitchTo(caller);
	}
	return function->fn_extra;
}

static TupleTableSlot *
project_argument(Capture *capture, NullableDatum row)
{
	TupleTableSlot *argument = capture->argument;
	ListCell *cell;

	if (row.isnull)
		return NULL;
	ExecStoreHeapTupleDatum(row.value, argument);
	foreach(cell, capture->columns)
	{
		int at = foreach_current_index(cell);

		capture->base_row->tts_values[lfirst_int(cell) - 1] = argument->tts_values[at];
		capture->base_row->tts_isnull[lfirst_int(cell) - 1] = argument->tts_isnull[at];
	}
	return projection_apply(capture->projection, capture->base_row);
}

static void
apply_change(Capture *capture, Relation view, NullableDatum before, NullableDatum after)
{
	TupleTableSlot *old_row;

	if (!before.isnull && !after.isnull && datum_image_eq(before.value, after.value, false, -1))
		return;
	old_row = project_argument(capture, before);
	if (old_row != NULL)
		old_row = ExecCopySlot(capture->old_row, old_row);
	view_row_change(view, old_row, project_argument(capture, after));
}

[[noreturn]] static void
report_direct_call(const char *function)
{
	ereport(ERROR, (errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
					errmsg("function \"%s\" was not called by the trigger of a materialized view",
						   function)));
}

/* Every writer must be able to execute this. It is declared with no arguments, so SQL has none. */
Datum
widecol_capture_change(PG_FUNCTION_ARGS)
{
	Relation view;

	if (PG_NARGS() != CAPTURE_ARGUMENTS)
		report_direct_call("capture_change");

	/* The statement keeps its triggers even if a function that it calls drops the view. */
	view = try_table_open(PG_GETARG_OID(CAPTURE_VIEW),
						  fcinfo->flinfo->fn_extra == NULL ? RowExclusiveLock : NoLock);
	if (view == NULL)
		PG_RETURN_BOOL(false);
	if (RelationIsPopulated(view))
		apply_change(capture_of(fcinfo->flinfo, view), view, fcinfo->args[CAPTURE_OLD_ROW],
					 fcinfo->args[CAPTURE_NEW_ROW]);
	table_close(view, NoLock);
	PG_RETURN_BOOL(false);
}

/* Emptying the view is not enough: an earlier TRUNCATE trigger may have put rows in the base. */
Datum
widecol_refill_view(PG_FUNCTION_ARGS)
{
	const TriggerData *event = (TriggerData *) fcinfo->context;
	Relation view;

	if (!CALLED_AS_TRIGGER(fcinfo) || !event->tg_trigger->tgisinternal)
		report_direct_call("refill_view");
	view = table_open(atooid(event->tg_trigger->tgargs[0]), AccessExclusiveLock);
	if (RelationIsPopulated(view))
		view_fill(view, event->tg_relation);
	table_close(view, NoLock);
	return PointerGetDatum(NULL);
}
