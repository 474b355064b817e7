/*
 * fetch_row.c
 *	  The callbacks that find a row by its ctid.
 */
#include "postgres.h"

#include "am/fetch_row.h"
#include "table/handle.h"
#include "table/probe.h"
#include "table/row_scan.h"
#include "table/scratch.h"

static bool
version_is_visible(WideTable *table, const Position *version, Snapshot snapshot)
{
	const Position *visible;

	if (version == NULL || snapshot->snapshot_type == SNAPSHOT_ANY)
		return version != NULL;
	visible = probe_find_visible(table, version, position_chain_length(version), snapshot);
	return visible != NULL && position_compare(visible, version) == 0;
}

bool
fetch_row_version(Relation relation, ItemPointer handle, Snapshot snapshot, TupleTableSlot *slot)
{
	MemoryContext caller = scratch_enter();
	WideTable *table = wide_table_get(relation);
	ItemPointerData wanted = *handle; /* "handle" may point into the slot */
	const Position *version = handle_resolve(relation, &wanted);
	bool found = version_is_visible(table, version, snapshot) && probe_fetch(table, version, slot);

	if (found)
		slot->tts_tid = wanted;
	scratch_leave(caller);
	return found;
}

/* A ctid that is no handle is an error when it is fetched, and not an empty result. */
bool
fetch_tid_valid(TableScanDesc scan, ItemPointer handle)
{
	return ItemPointerIsValid(handle);
}

void
fetch_latest_tid(TableScanDesc scan, ItemPointer handle)
{
	MemoryContext caller = scratch_enter();
	WideTable *table = wide_table_get(scan->rs_rd);
	const Position *version;

	row_scan_provide_handle(handle);
	version = handle_resolve(scan->rs_rd, handle);
	if (version != NULL && ring_is_stored(table->ring))
	{
		const Position *latest = probe_follow(table, version, scan->rs_snapshot);

		if (latest != NULL && position_compare(latest, version) != 0)
			handle_assign(scan->rs_rd, latest, handle_use_for_write(HANDLES_PRIVATE), handle);
	}
	scratch_leave(caller);
}

bool
fetch_satisfies_snapshot(Relation relation, TupleTableSlot *slot, Snapshot snapshot)
{
	MemoryContext caller;
	bool visible;

	/*
	 * Only the validation of a new foreign key asks this of a row from a plain scan, which it has
	 * just read by the latest snapshot with writers locked out.
	 */
	if (!handle_is_assigned(&slot->tts_tid))
		return true;

	caller = scratch_enter();
	visible = version_is_visible(wide_table_get(relation), handle_resolve(relation, &slot->tts_tid),
								 snapshot);
	scratch_leave(caller);
	return visible;
}
