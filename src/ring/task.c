/*
 * task.c
 *	  Brings one worker's ranges of a table to a goal.
 */
#include "postgres.h"

#include "replication/walsender.h"
#include "replication/walsender_private.h"
#include "storage/procarray.h"
#include "utils/rel.h"

#include "lsm/compaction.h"
#include "lsm/flush.h"
#include "lsm/log.h"
#include "lsm/relocate.h"
#include "ring/task.h"

typedef bool (*RangeStep)(const Tree *tree, Goal goal, Upkeep *upkeep);

static bool
flush_range(const Tree *tree, Goal goal, Upkeep *upkeep)
{
	FlushResult result;

	if (goal >= GOAL_FLUSH)
		log_seal(tree);
	while ((result = flush_sealed_segments(tree, upkeep)) == FLUSH_NEEDS_COMPACTION)
	{
		if (upkeep->within_compaction || !compact_as_due(tree, upkeep))
			return false;
	}
	return result == FLUSH_DONE;
}

static bool
compact_range(const Tree *tree, Goal goal, Upkeep *upkeep)
{
	switch (goal)
	{
		case GOAL_MAKE_ROOM:
			return true;
		case GOAL_CATCH_UP:
		case GOAL_FLUSH:
			return compact_as_due(tree, upkeep);
		case GOAL_FREEZE:
			return compact_to_freeze(tree, upkeep) && compact_as_due(tree, upkeep);
		case GOAL_COMPACT:
			return compact_fully(tree, upkeep);
		case GOAL_SHRINK:
			return relocate_runs(tree, upkeep);
	}
	pg_unreachable();
}

static bool
for_each_range(const Task *task, Relation relation, const Ring *ring, Upkeep *upkeep,
			   RangeStep step)
{
	for (int range = 0; range < (int) ring->nranges; range++)
	{
		Tree tree = ring_tree(relation, ring, range);

		if (ring_owner_among(ring, range, task->nworkers) != task->worker)
			continue;
		upkeep->horizon = GetOldestNonRemovableTransactionId(relation->rd_index ? NULL : relation);
		if (!step(&tree, task->goal, upkeep))
			return false;
	}
	return true;
}

/* A wrong answer costs only space or conflicts, so it needs no lock. */
static bool
wal_is_being_sent(void)
{
	for (int i = 0; i < max_wal_senders; i++)
		if (WalSndCtl->walsnds[i].pid != 0)
			return true;
	return false;
}

/* All flushes come first, since writers may be waiting for them. */
bool
task_run(const Task *task, Relation relation, const Ring *ring, Upkeep *upkeep)
{
	upkeep->spare_inserts =
		task->goal <= GOAL_FLUSH && RelationNeedsWAL(relation) && wal_is_being_sent();
	return (task->goal == GOAL_SHRINK ||
			for_each_range(task, relation, ring, upkeep, flush_range)) &&
		   for_each_range(task, relation, ring, upkeep, compact_range);
}

const char *
goal_name(Goal goal)
{
	switch (goal)
	{
		case GOAL_MAKE_ROOM:
		case GOAL_FLUSH:
			return "flushing";
		case GOAL_CATCH_UP:
		case GOAL_COMPACT:
			return "compacting";
		case GOAL_FREEZE:
		case GOAL_SHRINK:
			return "vacuuming";
	}
	pg_unreachable();
}
