/*
 * maintain.c
 *	  widecol.flush and widecol.compact.
 */
#include "postgres.h"

#include "access/relation.h"
#include "miscadmin.h"

#include "admin/access.h"
#include "base/compat.h"
#include "index/purge.h"
#include "index/secondary.h"
#include "lsm/space.h"
#include "table/table.h"
#include "worker/delegate.h"

SQL_FUNCTION(widecol_flush);
SQL_FUNCTION(widecol_compact);

/* People compact to be rid of deleted data, and freed pages still hold it. */
static void
finish_file(Relation relation, const Ring *ring, Goal goal)
{
	if (goal == GOAL_COMPACT && ring_is_stored(ring))
		space_erase_free_pages(relation);
}

static void
maintain_index(Relation table, Oid index_id, Goal goal)
{
	Relation index = try_relation_open(index_id, AccessShareLock);
	const Ring *ring;

	if (index == NULL)
		return;
	ring = ring_read(index);
	if (ring != NULL)
	{
		if (goal == GOAL_COMPACT)
			secondary_purge(table, index);
		else
			delegate_all(index, ring, goal);
		finish_file(index, ring, goal);
	}
	relation_close(index, AccessShareLock);
}

static void
maintain(Oid relation_id, Goal goal, const char *function)
{
	Relation relation;
	const Ring *ring;
	ListCell *cell;

	PreventCommandDuringRecovery(function);
	relation = open_wide_table(relation_id, RIGHT_OWNER);
	ring = wide_table_get(relation)->ring;
	delegate_all(relation, ring, goal);
	finish_file(relation, ring, goal);
	foreach(cell, secondary_index_list(relation))
		maintain_index(relation, lfirst_oid(cell), goal);
	relation_close(relation, AccessShareLock);
}

Datum
widecol_flush(PG_FUNCTION_ARGS)
{
	maintain(PG_GETARG_OID(0), GOAL_FLUSH, "widecol.flush()");
	PG_RETURN_VOID();
}

Datum
widecol_compact(PG_FUNCTION_ARGS)
{
	maintain(PG_GETARG_OID(0), GOAL_COMPACT, "widecol.compact()");
	PG_RETURN_VOID();
}
