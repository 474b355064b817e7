/*
 * shrink.c
 *	  Gives a file's free pages back to the file system.
 */
#include "postgres.h"

#include "catalog/storage.h"
#include "storage/lmgr.h"

#include "am/shrink.h"
#include "base/pause.h"
#include "lsm/space.h"
#include "storage/file.h"
#include "worker/delegate.h"

/* The file is shrunk when at least one page in so many is free. */
#define FREE_SHARE 16

/* Workers compete for the lowest gaps, so one round of moves may leave some. */
#define SHRINK_ROUNDS 3

#define LOCK_ATTEMPTS 40
#define LOCK_INTERVAL_MS 25

static bool
is_worth_shrinking(BlockNumber length, BlockNumber needed)
{
	return length > needed && length - needed >= length / FREE_SHARE;
}

/* Like heap's VACUUM, this does not queue for the lock, which would hold up everyone else. */
static bool
lock_for_truncation(Relation relation)
{
	for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++)
	{
		if (ConditionalLockRelation(relation, AccessExclusiveLock))
			return true;
		pause_for(LOCK_INTERVAL_MS);
	}
	return false;
}

static void
truncate_free_pages(Relation relation, const Ring *ring)
{
	BlockNumber end;

	if (!lock_for_truncation(relation))
		return;
	for (int range = 0; range < (int) ring->nranges; range++)
	{
		Tree tree = ring_tree(relation, ring, range);

		space_release(&tree, OUTPUT_FLUSH);
		space_release(&tree, OUTPUT_COMPACTION);

		/* After a crash, no manifest may name a page that is gone. */
		file_make_durable(relation, tree.manifest_block);
	}
	end = space_map_read(relation).end;
	if (end < RelationGetNumberOfBlocks(relation))
		RelationTruncate(relation, end);
	UnlockRelation(relation, AccessExclusiveLock);
}

void
shrink_file(Relation relation, const Ring *ring)
{
	SpaceMap map;

	if (!ring_is_stored(ring))
		return;
	map = space_map_read(relation);
	for (int round = 0; round < SHRINK_ROUNDS && is_worth_shrinking(map.end, map.used_pages);
		 round++)
	{
		delegate_all(relation, ring, GOAL_SHRINK);
		map = space_map_read(relation);
	}
	if (is_worth_shrinking(RelationGetNumberOfBlocks(relation), map.end))
		truncate_free_pages(relation, ring);
}

void
shrink_primary_index(Relation index)
{
	if (RelationGetNumberOfBlocks(index) <= file_metapage(index) || !lock_for_truncation(index))
		return;
	RelationTruncate(index, file_metapage(index));
	UnlockRelation(index, AccessExclusiveLock);
}
