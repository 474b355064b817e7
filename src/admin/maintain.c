/*
 * maintain.c
 *	  widecol.flush and widecol.compact.
 */
#include "postgres.h"

#include "access/relation.h"
#include "miscadmin.h"

#include "admin/access.h"
#include "base/compat.h"
#include "lsm/space.h"
#include "table/table.h"
#include "worker/delegate.h"

SQL_FUNCTION(widecol_flush);
SQL_FUNCTION(widecol_compact);

static void
maintain(Oid relation_id, Goal goal, const char *function)
{
	Relation relation;
	const Ring *ring;

	PreventCommandDuringRecovery(function);
	relation = open_wide_table(relation_id, RIGHT_OWNER);
	ring = wide_table_get(relation)->ring;
	delegate_all(relation, ring, goal);

	/* People compact to be rid of deleted data, and freed pages still hold it. */
	if (goal == GOAL_COMPACT && ring_is_stored(ring))
		space_erase_free_pages(relation);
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
