/*
 * compare.c
 *	  Finds the rows in which a view differs from its query.
 *
 * Each row of the query is looked up in the view. The positions found are sorted, and a scan of
 * the view, which goes in that order, then meets any others.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/tuplesort.h"

#include "base/compat.h"
#include "matview/compare.h"
#include "matview/fill.h"
#include "matview/projection.h"
#include "matview/view_rows.h"
#include "table/pending.h"
#include "table/probe.h"
#include "table/row_scan.h"

typedef struct Comparison
{
	Snapshot snapshot;
	DifferenceVisitor visit;
	void *argument;
	uint64 differences;
	TupleTableSlot *stored;
	Tuplesortstate *found;
} Comparison;

static void
note(Comparison *comparison, Relation view, ViewDifference difference, TupleTableSlot *row)
{
	comparison->differences++;
	if (comparison->visit != NULL)
		comparison->visit(view, difference, row, comparison->argument);
}

static void
look_up(Relation view, TupleTableSlot *row, void *argument)
{
	Comparison *comparison = argument;
	const Position *version = view_row_find(view, row, comparison->snapshot);

	if (version == NULL || !probe_fetch(wide_table_get(view), version, comparison->stored))
	{
		note(comparison, view, VIEW_ROW_MISSING, row);
		return;
	}
	if (!view_rows_match(row, comparison->stored))
		note(comparison, view, VIEW_ROW_WRONG, row);
	tuplesort_putdatum(
		comparison->found,
		PointerGetDatum(cstring_to_text_with_len(version->data, position_chain_length(version))),
		false);
}

/* Frees the one before. NULL at the end. */
static bytea *
next_found(Comparison *comparison, bytea *previous)
{
	Datum chain;
	bool isnull;

	if (previous != NULL)
		pfree(previous);
	if (!tuplesort_getdatum(comparison->found, true, true, &chain, &isnull, NULL))
		return NULL;
	return DatumGetByteaPP(chain);
}

/* The end of the sorted chains comes after every position. */
static int
compare_chain(const bytea *chain, const Position *position)
{
	if (chain == NULL)
		return 1;
	return memcmp(VARDATA_ANY(chain), position->data,
				  Min(VARSIZE_ANY_EXHDR(chain), position->length));
}

static void
find_extra_rows(Comparison *comparison, Relation view)
{
	RowScan *scan = row_scan_begin(view, comparison->snapshot, NULL, HANDLES_NONE);
	bytea *chain = next_found(comparison, NULL);

	row_scan_seek(scan, &WHOLE_RING, false);
	while (row_scan_next(scan, comparison->stored))
	{
		CHECK_FOR_INTERRUPTS();
		while (compare_chain(chain, row_scan_position(scan)) < 0)
			chain = next_found(comparison, chain);
		if (compare_chain(chain, row_scan_position(scan)) > 0)
			note(comparison, view, VIEW_ROW_EXTRA, comparison->stored);
	}
	row_scan_end(scan);
}

uint64
view_compare(Relation view, Relation base, Snapshot snapshot, DifferenceVisitor visit,
			 void *argument)
{
	Comparison comparison = {snapshot, visit, argument};

	pending_flush();
	comparison.stored = table_slot_create(view, NULL);
	comparison.found = tuplesort_begin_datum(BYTEAOID, ByteaLessOperator, InvalidOid, false,
											 work_mem, NULL, TUPLESORT_NONE);
	view_run_query(view, base, snapshot, look_up, &comparison);
	tuplesort_performsort(comparison.found);
	find_extra_rows(&comparison, view);

	tuplesort_end(comparison.found);
	ExecDropSingleTupleTableSlot(comparison.stored);
	return comparison.differences;
}
