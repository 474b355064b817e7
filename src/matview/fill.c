/*
 * fill.c
 *	  Runs a view's query over the whole of its base.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xact.h"
#include "commands/tablecmds.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "base/compat.h"
#include "matview/fill.h"
#include "matview/projection.h"
#include "matview/view_rows.h"
#include "table/pending.h"

static uint64
visit_rows(Relation view, TableScanDesc scan, ViewRowVisitor visit, void *argument)
{
	ViewDefinition definition = view_definition(view);
	Projection *projection = projection_create(view, &definition, RelationGetDescr(scan->rs_rd));
	TupleTableSlot *base_row = table_slot_create(scan->rs_rd, NULL);
	MemoryContext row_context =
		AllocSetContextCreate(CurrentMemoryContext, "widecol view row", ALLOCSET_DEFAULT_SIZES);
	uint64 count = 0;

	while (table_scan_getnextslot(scan, ForwardScanDirection, base_row))
	{
		TupleTableSlot *row = projection_apply(projection, base_row);
		MemoryContext caller = MemoryContextSwitchTo(row_context);

		CHECK_FOR_INTERRUPTS();
		if (row != NULL)
			visit(view, row, argument);
		count += row != NULL;
		MemoryContextSwitchTo(caller);
		MemoryContextReset(row_context);
	}
	ExecDropSingleTupleTableSlot(base_row);
	MemoryContextDelete(row_context);
	return count;
}

uint64
view_run_query(Relation view, Relation base, Snapshot snapshot, ViewRowVisitor visit,
			   void *argument)
{
	TableScanDesc scan = table_beginscan(base, snapshot, 0, NULL);
	uint64 count = visit_rows(view, scan, visit, argument);

	table_endscan(scan);
	return count;
}

static void
add_row(Relation view, TupleTableSlot *row, void *argument)
{
	view_row_add(view, row);
}

uint64
view_fill(Relation view, Relation base)
{
	uint64 count;

	pending_flush();
	CheckTableNotInUse(view, "empty");
	CheckTableForSerializableConflictIn(view);
	RelationSetNewRelfilenumber(view, view->rd_rel->relpersistence);
	pgstat_count_truncate(view);

	/* The statement's snapshot is from before it waited for the base's writers. */
	PushCopiedSnapshot(GetLatestSnapshot());
	count = view_run_query(view, base, GetActiveSnapshot(), add_row, NULL);
	pending_flush();
	PopActiveSnapshot();
	CommandCounterIncrement();
	return count;
}
