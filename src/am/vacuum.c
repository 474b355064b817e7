/*
 * vacuum.c
 *	  The callbacks for VACUUM, VACUUM FULL and CLUSTER.
 */
#include "postgres.h"

#include "access/multixact.h"
#include "catalog/storage.h"
#include "commands/progress.h"
#include "commands/vacuum.h"
#include "pgstat.h"
#include "storage/lmgr.h"

#include "am/vacuum.h"
#include "base/pause.h"
#include "lsm/space.h"
#include "storage/file.h"
#include "table/copy.h"
#include "table/table.h"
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

static void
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

/* The log holds only what came after the flush, and so after "horizon" was taken. */
static TransactionId
oldest_unfrozen_xid(Relation relation, const Ring *ring, TransactionId horizon)
{
	for (int range = 0; range < (int) ring->nranges; range++)
	{
		Manifest manifest;

		ring_read_manifest(relation, ring, range, &manifest);
		for (const Run *run = manifest.runs; run < manifest.runs + manifest.nruns; run++)
			if (TransactionIdIsValid(run->oldest_xid) &&
				TransactionIdPrecedes(run->oldest_xid, horizon))
				horizon = run->oldest_xid;
	}
	return horizon;
}

void
vacuum_table(Relation relation, VacuumParams *params, BufferAccessStrategy strategy)
{
	TransactionId horizon;
	TransactionId freeze_limit;
	MultiXactId oldest_multi;
	MultiXactId multi_limit;
	WideTable *table;
	double rows;

	pgstat_progress_start_command(PROGRESS_COMMAND_VACUUM, RelationGetRelid(relation));
	vacuum_set_xid_limits(relation, 0, 0, 0, 0, &horizon, &oldest_multi, &freeze_limit,
						  &multi_limit);

	table = wide_table_get(relation);
	delegate_all(relation, table->ring, GOAL_FREEZE);
	if (params->truncate != VACOPTVALUE_DISABLED)
		shrink_file(relation, table->ring);

	/* No multixact is ever stored, but a rewrite sets relminmxid all the same. */
	rows = wide_table_rows(table);
	vac_update_relstats(relation, RelationGetNumberOfBlocks(relation), rows, 0,
						OidIsValid(RelationGetPrimaryKeyIndex(relation)),
						oldest_unfrozen_xid(relation, table->ring, horizon),
						MultiXactIdIsValid(relation->rd_rel->relminmxid) ? oldest_multi
																		 : InvalidMultiXactId,
						NULL, NULL, false);
	pgstat_report_vacuum(RelationGetRelid(relation), false, (PgStat_Counter) rows, 0);
	pgstat_progress_end_command();

	ereport((params->options & VACOPT_VERBOSE) ? INFO : DEBUG2,
			(errmsg("finished vacuuming \"%s\": about %.0f rows in %u pages",
					RelationGetRelationName(relation), rows, RelationGetNumberOfBlocks(relation))));
}

/* A table is always in the order of its key, so CLUSTER is VACUUM FULL. */
void
vacuum_copy_table(Relation old_table, Relation new_table, Relation index, bool use_sort,
				  TransactionId oldest_xmin, TransactionId *xid_cutoff, MultiXactId *multi_cutoff,
				  double *copied, double *dropped, double *recently_dead)
{
	CopyTotals totals = table_copy_versions(old_table, new_table, oldest_xmin);
	const Ring *ring = wide_table_get(new_table)->ring;

	delegate_all(new_table, ring, GOAL_COMPACT);
	shrink_file(new_table, ring);
	*copied = totals.copied;
	*dropped = totals.dropped;
	*recently_dead = totals.recently_dead;
}
