/*
 * activity.c
 *	  Counts the reads of each range since the server started.
 *
 * The table is of fixed size and takes no lock. A range that finds its slots taken displaces the
 * least read of those ranges, so with very many ranges the quiet ones are undercounted.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "port/atomics.h"
#include "storage/shmem.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "ring/activity.h"

#define SLOTS 16384
#define PROBES 8

typedef struct ActivitySlot
{
	pg_atomic_uint64 range;
	pg_atomic_uint64 reads;
} ActivitySlot;

static ActivitySlot *slots;

static Size
activity_size(void)
{
	return SLOTS * sizeof(ActivitySlot);
}

static void
activity_attach(void)
{
	bool found;

	slots = ShmemInitStruct("widecol range activity", activity_size(), &found);
	for (int i = 0; i < SLOTS && !found; i++)
	{
		pg_atomic_init_u64(&slots[i].range, 0);
		pg_atomic_init_u64(&slots[i].reads, 0);
	}
}

const SharedArea activity_area = {activity_size, activity_attach};

/* A copy of a database has the same file ids. */
static uint64
name_of(const Tree *tree)
{
	return tree->file_id ^ ((uint64) locator_database(tree->relation->rd_locator) << 32) ^
		   murmurhash32(tree->manifest_block);
}

/* The range's slot or, failing that, the least read of those that it could have. */
static ActivitySlot *
find_slot(uint64 name)
{
	ActivitySlot *quietest = &slots[name % SLOTS];

	for (int i = 0; i < PROBES; i++)
	{
		ActivitySlot *slot = &slots[(name + i) % SLOTS];

		if (pg_atomic_read_u64(&slot->range) == name)
			return slot;
		if (pg_atomic_read_u64(&slot->reads) < pg_atomic_read_u64(&quietest->reads))
			quietest = slot;
	}
	return quietest;
}

void
activity_count_read(const Tree *tree)
{
	uint64 name = name_of(tree);
	ActivitySlot *slot = find_slot(name);

	if (pg_atomic_read_u64(&slot->range) != name)
	{
		pg_atomic_write_u64(&slot->range, name);
		pg_atomic_write_u64(&slot->reads, 0);
	}
	pg_atomic_fetch_add_u64(&slot->reads, 1);
}

uint64
activity_reads(const Tree *tree)
{
	uint64 name = name_of(tree);
	ActivitySlot *slot = find_slot(name);

	return pg_atomic_read_u64(&slot->range) == name ? pg_atomic_read_u64(&slot->reads) : 0;
}
