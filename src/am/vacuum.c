/*
 * vacuum.c
 *	  The callbacks for VACUUM, VACUUM FULL and CLUSTER.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/multixact.h"
#include "commands/progress.h"
#include "commands/vacuum.h"
#include "pgstat.h"
#include "utils/fmgrprotos.h"

#include "am/shrink.h"
#include "am/vacuum.h"
#include "base/compat.h"
#include "index/purge.h"
#include "index/secondary.h"
#include "table/copy.h"
#include "table/table.h"
#include "worker/delegate.h"

/* An index is purged when it has this many entries for each that it can need. */
#define PURGE_RATIO 1.1

/* What is left in a table once it has been frozen. */
typedef struct Remains
{
	TransactionId oldest_xid;
	double live_rows; /* as if every open transaction had committed */
	double unfrozen_entries;
	double dead_rows;  /* that a snapshot still needs; autovacuum comes back for them */
	bool dropped_rows; /* there may have been other dead rows */
} Remains;

/* The log holds only what came after the flush, and so after "horizon" was taken. */
static Remains
survey_remains(WideTable *table, TransactionId horizon)
{
	const PgStat_StatTabEntry *statistics =
		pgstat_fetch_stat_tabentry(RelationGetRelid(table->relation));
	double counted_dead = statistics != NULL ? (double) compat_dead_tuples(statistics) : 0;
	Remains remains = {.oldest_xid = horizon, .live_rows = wide_table_rows(table)};

	for (int range = 0; range < (int) table->ring->nranges; range++)
	{
		Manifest manifest;

		ring_read_manifest(table->relation, table->ring, range, &manifest);
		manifest_find_oldest_xid(&manifest, &remains.oldest_xid);
		remains.dead_rows += (double) manifest.deletions.rows;
		remains.unfrozen_entries += (double) manifest.deletions.rows;
		for (int i = 0; i < manifest.nsegments; i++)
			remains.unfrozen_entries += manifest.segments[i].nentries;
		for (const Run *run = manifest.runs; run < manifest.runs + manifest.nruns; run++)
		{
			if (!TransactionIdIsValid(run->oldest_xid))
				continue;
			remains.dead_rows += (double) run->garbage;
			remains.unfrozen_entries += (double) run->nentries;
		}
	}

	/* Garbage includes tombstones, locks and uncommitted changes, so it is only a bound. */
	remains.dead_rows = Min(remains.dead_rows, counted_dead);
	remains.dropped_rows = statistics == NULL || counted_dead > remains.dead_rows;
	return remains;
}

/*
 * An open transaction adds its rows to the statistics when it commits, and ours include them
 * already. So their count stands, as far as the entries that are not frozen can explain it.
 */
static PgStat_Counter
committed_rows(Relation relation, const Remains *remains)
{
	double counted = (double) DatumGetInt64(
		DirectFunctionCall1(pg_stat_get_live_tuples, ObjectIdGetDatum(RelationGetRelid(relation))));

	counted = Max(counted, remains->live_rows - remains->unfrozen_entries);
	return (PgStat_Counter) Min(counted, remains->live_rows + remains->unfrozen_entries);
}

/* How many entries a partial index needs is not known, so any change to the table will do. */
static bool
needs_purging(Relation index, Ring *ring, const Remains *remains)
{
	double entries = wide_table_rows(&(WideTable) {.relation = index, .ring = ring});

	return entries > (remains->live_rows + remains->dead_rows) * PURGE_RATIO ||
		   (remains->dropped_rows && RelationGetIndexPredicate(index) != NIL);
}

static void
vacuum_index(Relation relation, Relation index, const VacuumParams *params, const Remains *remains)
{
	bool truncate = params->truncate != VACOPTVALUE_DISABLED;
	Ring *ring;

	if (index->rd_index->indisprimary)
	{
		if (truncate)
			shrink_primary_index(index);
		return;
	}

	ring = ring_read(index);
	if (ring == NULL)
		return;
	if (params->index_cleanup != VACOPTVALUE_DISABLED && needs_purging(index, ring, remains))
		secondary_purge(relation, index);
	else
		delegate_all(index, ring, GOAL_FLUSH);
	if (truncate)
		shrink_file(index, ring);
}

static void
vacuum_indexes(Relation relation, const VacuumParams *params, const Remains *remains)
{
	Relation *indexes;
	int count;

	vac_open_indexes(relation, RowExclusiveLock, &count, &indexes);
	for (int i = 0; i < count; i++)
		vacuum_index(relation, indexes[i], params, remains);
	vac_close_indexes(count, indexes, NoLock);
}

void
vacuum_table(Relation relation, VacuumParams *params, BufferAccessStrategy strategy)
{
	TransactionId horizon;
	MultiXactId oldest_multi;
	TimestampTz started = GetCurrentTimestamp();
	WideTable *table;
	Remains remains;

	pgstat_progress_start_command(PROGRESS_COMMAND_VACUUM, RelationGetRelid(relation));
	compat_vacuum_horizons(relation, params, &horizon, &oldest_multi);

	table = wide_table_get(relation);
	delegate_all(relation, table->ring, GOAL_FREEZE);
	if (params->truncate != VACOPTVALUE_DISABLED)
		shrink_file(relation, table->ring);

	remains = survey_remains(table, horizon);

	/* No multixact is ever stored, but a rewrite sets relminmxid all the same. */
	vac_update_relstats(relation, RelationGetNumberOfBlocks(relation), remains.live_rows, 0, 0,
						RelationGetIndexList(relation) != NIL, remains.oldest_xid,
						MultiXactIdIsValid(relation->rd_rel->relminmxid) ? oldest_multi
																		 : InvalidMultiXactId,
						NULL, NULL, false);

	/* Indexes hold no transaction ids, so a failure here cannot hold back relfrozenxid. */
	vacuum_indexes(relation, params, &remains);
	pgstat_report_vacuum(RelationGetRelid(relation), false, committed_rows(relation, &remains),
						 (PgStat_Counter) remains.dead_rows, started);
	pgstat_progress_end_command();

	ereport((params->options & VACOPT_VERBOSE) ? INFO : DEBUG2,
			(errmsg("finished vacuuming \"%s\": about %.0f rows in %u pages",
					RelationGetRelationName(relation), remains.live_rows,
					RelationGetNumberOfBlocks(relation))));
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
