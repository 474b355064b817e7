/*
 * row_scan.c
 *	  Reads the rows that a snapshot sees in a slice of a table, range after range.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "lsm/reader.h"
#include "mvcc/predicate.h"
#include "ring/activity.h"
#include "table/probe.h"
#include "table/row.h"
#include "table/row_scan.h"
#include "worker/delegate.h"

/* A scan that passes this many tombstones for each row it returns asks for a compaction. */
#define TOMBSTONES_PER_ROW 1000
#define TIDY_INTERVAL_MS 1000

struct RowScan
{
	MemoryContext context;
	Relation relation;
	const Ring *ring;
	HandleUse handles;
	bool is_one_way;
	ItemPointerData name;
	dlist_node link; /* in open_scans */
	MemoryContextCallback on_end;
	Reader reader;
	const TupleTableSlot *prepared_slot; /* its unwanted columns are NULL */

	KeySlice slice;
	StringInfoData low;
	StringInfoData high;
	StringInfoData turning_point;
	bool backward;

	/* The row last returned. */
	bool on_row;
	EntryBlock *block;
	int row;

	Sweep *sweep; /* NULL unless it is batched */
	int next_part;
	bool sequential; /* as the statistics count it */

	/* While "reading", the reader is on "range", and the slice goes on to "last_range". */
	bool reading;
	int range;
	int last_range;
	bool ranges_read[MAX_RANGES];
	int64 rows;
};

static dlist_head open_scans = DLIST_STATIC_INIT(open_scans);

static void
forget_scan(void *scan)
{
	dlist_delete(&((RowScan *) scan)->link);
}

RowScan *
row_scan_begin(Relation relation, Snapshot snapshot, const bool *wanted, HandleUse handles)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "widecol scan", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	RowScan *scan = palloc0(sizeof(RowScan));

	scan->context = context;
	scan->relation = relation;
	scan->handles = handles;
	reader_init(&scan->reader, relation, snapshot,
				wanted ? column_set_create(RelationGetDescr(relation), wanted) : NULL);
	key_buffer_init(&scan->low);
	key_buffer_init(&scan->high);
	key_buffer_init(&scan->turning_point);
	MemoryContextSwitchTo(caller);

	handle_name_scan(&scan->name);
	dlist_push_head(&open_scans, &scan->link);
	scan->on_end = (MemoryContextCallback) {.func = forget_scan, .arg = scan};
	MemoryContextRegisterResetCallback(context, &scan->on_end);
	scan->ring = wide_table_get(relation)->ring;
	return scan;
}

static void
ask_to_tidy_if_needed(const RowScan *scan)
{
	static TimestampTz last_asked;
	TimestampTz now;

	if (row_scan_counters(scan)->tombstones <= TOMBSTONES_PER_ROW * (scan->rows + 1))
		return;
	now = GetCurrentTimestamp();
	if (!TimestampDifferenceExceeds(last_asked, now, TIDY_INTERVAL_MS))
		return;
	last_asked = now;
	for (int range = 0; range < (int) scan->ring->nranges; range++)
		if (scan->ranges_read[range])
			delegate_start(scan->relation, scan->ring, range, GOAL_FLUSH);
}

void
row_scan_end(RowScan *scan)
{
	ask_to_tidy_if_needed(scan);
	merge_release(scan->reader.merge);
	MemoryContextDelete(scan->context);
}

void
row_scan_set_filters(RowScan *scan, const ZoneFilter *filters, int nfilters)
{
	scan->reader.merge->query.filters = filters;
	scan->reader.merge->query.nfilters = nfilters;
}

void
row_scan_set_one_way(RowScan *scan)
{
	scan->is_one_way = true;
}

void
row_scan_set_batched(RowScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->context);

	scan->sweep = sweep_create(&scan->reader);
	MemoryContextSwitchTo(caller);
}

static void
enter_range(RowScan *scan, const KeySlice *slice)
{
	Tree tree = ring_tree(scan->relation, scan->ring, scan->range);

	activity_count_read(&tree);
	if (scan->sweep != NULL)
		sweep_seek(scan->sweep, &tree, slice);
	else
		reader_seek(&scan->reader, &tree, slice, scan->backward);
}

/* Starts on "part", which shares its far end with the scan's slice. */
static void
start_reading(RowScan *scan, const KeySlice *part)
{
	int first;
	int last;

	scan->on_row = false;
	scan->reading = false;
	if (key_cut_compare(&part->low, &part->high) >= 0)
		return;

	predicate_lock_slice(scan->relation, part, scan->reader.viewpoint.snapshot);
	ring_find_slice(scan->ring, part, &first, &last);
	scan->range = scan->backward ? last : first;
	scan->last_range = scan->backward ? first : last;
	scan->ranges_read[scan->range] = true;
	scan->reading = ring_is_stored(scan->ring);
	if (scan->reading)
		enter_range(scan, part);
}

void
row_scan_count(RowScan *scan, bool keyed)
{
	scan->sequential = !keyed || !wide_table_count_lookup(scan->relation);
	if (scan->sequential)
		pgstat_count_heap_scan(scan->relation);
}

void
row_scan_seek(RowScan *scan, const KeySlice *slice, bool backward)
{
	scan->slice = key_slice_save(&scan->low, &scan->high, slice);
	scan->backward = backward;
	ask_to_tidy_if_needed(scan);
	start_reading(scan, &scan->slice);
}

void
row_scan_turn(RowScan *scan)
{
	KeySlice part = scan->slice;

	scan->backward = !scan->backward;
	if (scan->on_row)
	{
		const Position *position = position_save(&scan->turning_point, row_scan_position(scan));
		KeySlice chain = position_slice(position, position_chain_length(position));

		if (scan->backward)
			part.high = chain.low;
		else
			part.low = chain.high;
	}
	else if (scan->reading)
		part.high = part.low; /* nothing was read, so the scan is still outside the slice */
	start_reading(scan, &part);
}

/*
 * While ALTER TABLE rewrites a table, the slot has the old descriptor and may want a column that
 * the relation's has dropped. So "all columns" means the slot's.
 */
static void
prepare_slot(RowScan *scan, TupleTableSlot *slot)
{
	if (scan->reader.columns == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(scan->context);

		scan->reader.columns = column_set_create(slot->tts_tupleDescriptor, NULL);
		MemoryContextSwitchTo(caller);
	}
	ExecStoreAllNullTuple(slot);
	scan->prepared_slot = slot;
}

void
row_scan_take(RowScan *scan, EntryBlock *block, int row, TupleTableSlot *slot)
{
	if (unlikely(slot != scan->prepared_slot))
		prepare_slot(scan, slot);
	row_store(slot, scan->relation, block, row, scan->reader.columns);
	if (scan->handles == HANDLES_NONE)
		slot->tts_tid = scan->name;
	else
		handle_assign(scan->relation, block_position(block, row), scan->handles, &slot->tts_tid);
	scan->on_row = true;
	scan->block = block;
	scan->row = row;
}

static void
count_rows(RowScan *scan, int count)
{
	scan->rows += count;
	compat_count_rows_read(scan->relation, scan->sequential, count);
}

static void
leave_range(RowScan *scan)
{
	scan->reading = scan->range != scan->last_range;
	if (!scan->reading)
		return;
	scan->range += scan->backward ? -1 : 1;
	scan->ranges_read[scan->range] = true;
	enter_range(scan, &scan->slice);
}

/* The row is likely to be fetched and changed next, and the probe then need not find it anew. */
static void
hand_over_to_probe(RowScan *scan, TupleTableSlot *slot)
{
	ExecMaterializeSlot(slot);
	scan->on_row = scan->reading = false;
	merge_exchange(&scan->reader.merge, &probe_get(wide_table_get(scan->relation))->merge);
}

bool
row_scan_next(RowScan *scan, TupleTableSlot *slot)
{
	Merge *merge = scan->reader.merge;

	if (unlikely(slot != scan->prepared_slot))
		prepare_slot(scan, slot);

	for (; scan->reading; leave_range(scan))
	{
		if (reader_next(&scan->reader))
		{
			row_scan_take(scan, merge->block, merge->row, slot);
			count_rows(scan, 1);
			if (scan->is_one_way && scan->handles == HANDLES_PRIVATE &&
				scan->range == scan->last_range && !scan->backward && merge_at_last(merge))
				hand_over_to_probe(scan, slot);
			return true;
		}
	}
	scan->on_row = false;
	ExecClearTuple(slot);
	return false;
}

void
row_scan_skip_partition(RowScan *scan)
{
	scan->on_row = false;
	if (scan->slice.partition_length > 0)
		scan->reading = false;
	else
		reader_skip_partition(&scan->reader);
}

bool
row_scan_next_batch(RowScan *scan, Selection *batch)
{
	scan->on_row = false;
	while (scan->reading)
	{
		while (scan->next_part < scan->sweep->nparts)
		{
			*batch = scan->sweep->seen[scan->next_part++];
			count_rows(scan, batch->count);
			if (batch->count > 0)
				return true;
		}
		scan->next_part = 0;
		if (!sweep_next(scan->sweep))
			leave_range(scan);
	}
	return false;
}

bool
row_scan_fetch(RowScan *scan, const Position *row, TupleTableSlot *slot)
{
	KeySlice chain = position_slice(row, position_chain_length(row));

	scan->backward = false;
	start_reading(scan, &chain);
	return row_scan_next(scan, slot);
}

const Position *
row_scan_position(RowScan *scan)
{
	Assert(scan->on_row);
	return block_position(scan->block, scan->row);
}

void
row_scan_provide_handle(ItemPointer ctid)
{
	dlist_iter at;

	dlist_foreach(at, &open_scans)
	{
		RowScan *scan = dlist_container(RowScan, link, at.cur);

		if (ItemPointerEquals(&scan->name, ctid) && scan->on_row)
			handle_assign(scan->relation, row_scan_position(scan),
						  handle_use_for_write(HANDLES_PRIVATE), ctid);
	}
}

const ScanCounters *
row_scan_counters(const RowScan *scan)
{
	return &scan->reader.merge->query.counters;
}

int
row_scan_ranges_read(const RowScan *scan)
{
	int count = 0;

	for (int range = 0; range < (int) scan->ring->nranges; range++)
		count += scan->ranges_read[range];
	return count;
}
