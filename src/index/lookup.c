/*
 * lookup.c
 *	  Reads the rows that a snapshot sees, by a slice of a secondary index.
 *
 * A row may have an entry for each value that it has had. Only the one that fits the version which
 * the snapshot sees gives the row, so it comes once.
 */
#include "postgres.h"

#include "pgstat.h"

#include "index/lookup.h"
#include "index/secondary.h"
#include "index/state.h"
#include "mvcc/predicate.h"
#include "table/row_scan.h"

struct IndexLookup
{
	IndexState *state;
	Snapshot snapshot;
	RowScan *rows;
	LookupCounters counters;
	bool ranges_read[MAX_RANGES];

	KeySlice slice;
	StringInfoData low;
	StringInfoData high;
	bool to_ask[MAX_RANGES];
	int next_range;
	bool reading;
};

IndexLookup *
index_lookup_begin(Relation table, Relation index, Snapshot snapshot, const bool *wanted,
				   HandleUse handles)
{
	IndexLookup *lookup = palloc0(sizeof(IndexLookup));
	int natts = RelationGetDescr(table)->natts;
	bool *needed = wanted ? memcpy(palloc(natts), wanted, natts) : NULL;

	lookup->snapshot = snapshot;
	lookup->state = index_state_open(table, index);
	if (needed != NULL)
		secondary_mark_columns(table, index, needed);
	lookup->rows = row_scan_begin(table, snapshot, needed, handles);
	row_scan_set_one_way(lookup->rows);
	key_buffer_init(&lookup->low);
	key_buffer_init(&lookup->high);
	return lookup;
}

void
index_lookup_end(IndexLookup *lookup)
{
	row_scan_end(lookup->rows);
	index_state_close(lookup->state);
}

/* A local index's cut gets room for the token of each range in turn. */
static KeyCut
save_cut(StringInfo buffer, KeyCut cut, int room)
{
	resetStringInfo(buffer);
	appendStringInfoSpaces(buffer, room);
	appendBinaryStringInfo(buffer, cut.prefix, cut.length);
	return (KeyCut) {buffer->data, buffer->len, cut.after};
}

void
index_lookup_seek(IndexLookup *lookup, const KeySlice *slice, const bool *ranges)
{
	const Ring *ring = lookup->state->storage.ring;
	bool global = secondary_is_global(ring);
	int room = global ? 0 : TOKEN_BYTES;
	int first = 0;
	int last = (int) ring->nranges - 1;

	lookup->slice = (KeySlice) {save_cut(&lookup->low, slice->low, room),
								save_cut(&lookup->high, slice->high, room),
								slice->partition_length > 0 ? room + slice->partition_length : 0};

	/* A writer that has not yet added its entry must find out about us when it does. */
	predicate_lock_slice(lookup->state->storage.relation, global ? slice : &WHOLE_RING,
						 lookup->snapshot);
	if (global)
		ring_find_slice(ring, slice, &first, &last);
	for (int range = 0; range < (int) ring->nranges; range++)
		lookup->to_ask[range] =
			range >= first && range <= last && (ranges == NULL || ranges[range]);
	lookup->next_range = key_cut_compare(&slice->low, &slice->high) < 0 ? first : MAX_RANGES;
	lookup->reading = false;
	pgstat_count_index_scan(lookup->state->storage.relation);
}

static bool
enter_next_range(IndexLookup *lookup)
{
	WideTable *storage = &lookup->state->storage;
	const Ring *ring = storage->ring;
	int range = lookup->next_range;
	Tree tree;

	while (range < (int) ring->nranges && !lookup->to_ask[range])
		range++;
	if (range >= (int) ring->nranges || !ring_is_stored(ring))
		return false;

	lookup->next_range = range + 1;
	lookup->counters.ranges_read += !lookup->ranges_read[range];
	lookup->ranges_read[range] = true;
	if (!secondary_is_global(ring))
	{
		memcpy(lookup->low.data, ring->ranges[range].bound, TOKEN_BYTES);
		memcpy(lookup->high.data, ring->ranges[range].bound, TOKEN_BYTES);
	}
	tree = ring_tree(storage->relation, ring, range);
	reader_seek(&lookup->state->reader, &tree, &lookup->slice, false);
	return true;
}

static bool
read_row_of_entry(IndexLookup *lookup, TupleTableSlot *slot)
{
	IndexState *state = lookup->state;
	MemoryContext caller = MemoryContextSwitchTo(state->row_context);
	const Position *row = index_entry_row(index_reader_last_column(state, &state->reader));
	bool found = row_scan_fetch(lookup->rows, row, slot) && index_state_evaluate(state, slot) &&
				 index_entry_is_current(state, merge_position(state->reader.merge), row);

	MemoryContextSwitchTo(caller);
	MemoryContextReset(state->row_context);
	return found;
}

bool
index_lookup_next(IndexLookup *lookup, TupleTableSlot *slot)
{
	Relation index = lookup->state->storage.relation;

	while (lookup->reading || (lookup->reading = enter_next_range(lookup)))
	{
		lookup->reading = reader_next(&lookup->state->reader);
		if (!lookup->reading)
			continue;

		lookup->counters.entries++;
		pgstat_count_index_tuples(index, 1);
		if (read_row_of_entry(lookup, slot))
			return true;
		lookup->counters.stale_entries++;
	}
	ExecClearTuple(slot);
	return false;
}

LookupCounters
index_lookup_counters(const IndexLookup *lookup)
{
	LookupCounters counters = lookup->counters;

	counters.index = lookup->state->reader.merge->query.counters;
	return counters;
}
