/*
 * append.c
 *	  Holds a range's append lock, and holds writers back when its owner falls behind.
 */
#include "postgres.h"

#include "base/pause.h"
#include "lsm/deletions.h"
#include "lsm/log.h"
#include "lsm/node.h"
#include "mvcc/predicate.h"
#include "storage/append_lock.h"
#include "table/append.h"
#include "worker/delegate.h"

/* While the last log segment fills, the delay for each entry grows from nothing to this. */
#define GREATEST_DELAY_NS 1000

#define DELETIONS_BETWEEN_PURGES 32

#define NO_ENTRY (-1)

void
append_begin(RangeAppend *append, WideTable *table, const char *key, int length)
{
	append->table = table;
	append->range = ring_find_key(table->ring, key, length);
	append->tree = ring_tree(table->relation, table->ring, append->range);

	for (;;)
	{
		append_lock_acquire(table->relation, append->tree.manifest_block);
		manifest_read(table->relation, append->tree.manifest_block, &append->manifest);
		if (log_has_room(&append->manifest))
			return;
		append_cancel();
		delegate_range(table->relation, table->ring, append->range, GOAL_MAKE_ROOM);
	}
}

void
append_cancel(void)
{
	append_lock_release();
}

/* Slows a writer a little before the log is full, so that it seldom has to stop. */
static void
throttle(Manifest *manifest, int nentries)
{
	static uint64 owed_ns;
	const LogSegment *open = manifest_open_segment(manifest);
	uint64 limit;

	if (open == NULL || manifest->nsegments < MAX_SEGMENTS)
		return;
	limit = log_segment_limit();
	owed_ns += (uint64) nentries * GREATEST_DELAY_NS * Min(open->memtable_bytes, limit) / limit;
	if (owed_ns >= NS_PER_MS)
	{
		long delay_ms = (long) (owed_ns / NS_PER_MS);

		owed_ns %= NS_PER_MS;
		pause_for(delay_ms);
	}
}

void
append_finish(RangeAppend *append, const Entry *entries, int nentries)
{
	Relation relation = append->table->relation;
	const Ring *ring = append->table->ring;
	bool sealed = log_append(&append->tree, &append->manifest, entries, nentries);

	append_cancel();
	predicate_check_write(relation, entries, nentries);

	if (!sealed)
		throttle(&append->manifest, nentries);
	else if (!delegate_start(relation, ring, append->range, GOAL_MAKE_ROOM))
		delegate_range(relation, ring, append->range, GOAL_MAKE_ROOM);
}

/* The newest tombstone cannot be carried out yet, so the owner is asked again now and then. */
static bool
is_time_to_purge(const Manifest *manifest, const Deletion *added)
{
	uint64 rows = manifest->deletions.rows;

	return rows * 2 > manifest_entries(manifest) &&
		   (manifest->deletions.count % DELETIONS_BETWEEN_PURGES == 0 ||
			added->rows * DELETIONS_BETWEEN_PURGES > rows);
}

void
append_deletion(RangeAppend *append, Deletion *deletion)
{
	Relation relation = append->table->relation;

	deletions_append(&append->tree, &append->manifest, deletion);
	append_cancel();
	predicate_check_partition(relation, deletion->bounds);
	if (is_time_to_purge(&append->manifest, deletion))
		delegate_start(relation, append->table->ring, append->range, GOAL_FLUSH);
}

void
append_tombstone(WideTable *table, Entry insert, TransactionId xid, CommandId cid)
{
	const KeyLayout *layout = &table->ring->layout;
	Entry entry = insert;
	RangeAppend append;

	entry.nulls = memset(palloc(entry.natts), true, entry.natts);
	for (int i = 0; i < layout->ncolumns; i++)
		entry.nulls[layout->columns[i].attnum - 1] = insert.nulls[layout->columns[i].attnum - 1];
	entry.kind = ENTRY_DELETE;
	entry.xid = xid;
	entry.cid = cid;
	entry.position = position_copy(insert.position);
	position_set_version(entry.position, position_tiebreaker(insert.position),
						 position_generation(insert.position) + 1);

	append_begin(&append, table, entry.position->data, entry.position->length);
	append_finish(&append, &entry, 1);
}

void
append_in_batches(WideTable *table, const Entry *entries, int count, BatchWriter write,
				  void *argument)
{
	const Ring *ring = table->ring;
	Entry *batch = palloc(count * sizeof(Entry));
	int *origins = palloc(count * sizeof(int));
	int *next = palloc(count * sizeof(int));
	int first[MAX_RANGES];

	/* Thread each range's entries on a list. */
	memset(first, NO_ENTRY, ring->nranges * sizeof(int));
	for (int i = count - 1; i >= 0; i--)
	{
		int range = ring_find_key(ring, entries[i].position->data, entries[i].position->length);

		next[i] = first[range];
		first[range] = i;
	}

	for (uint32 range = 0; range < ring->nranges; range++)
	{
		size_t bytes = 0;
		int size = 0;

		for (int i = first[range]; i != NO_ENTRY; i = next[i])
		{
			batch[size] = entries[i];
			origins[size++] = i;
			bytes += node_values_size(&entries[i]);
			if (next[i] == NO_ENTRY || size == MAX_BLOCK_ENTRIES || bytes >= BATCH_VALUE_BYTES)
			{
				write(table, batch, origins, size, argument);
				bytes = size = 0;
			}
		}
	}
}
