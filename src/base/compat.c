/*
 * compat.c
 *	  What the supported versions of PostgreSQL do in different ways.
 */
#include "postgres.h"

#include <fcntl.h>

#include "access/sysattr.h"
#include "access/table.h"
#include "commands/cluster.h"
#include "miscadmin.h"
#include "optimizer/cost.h"
#include "parser/parse_relation.h"
#include "parser/parsetree.h"
#include "storage/fd.h"
#include "storage/smgr.h"
#include "utils/pg_locale.h"

#include "base/compat.h"

#if PG_VERSION_NUM >= 160000

void
compat_extend_file(Relation relation, BlockNumber first, int count)
{
	smgrzeroextend(RelationGetSmgr(relation), MAIN_FORKNUM, first, count, false);
}

/* A child of an inheritance tree has no rights of its own. System columns need no translation. */
const Bitmapset *
compat_selected_columns(PlannerInfo *root, Index varno)
{
	while (planner_rt_fetch(varno, root)->perminfoindex == 0)
	{
		if (root->append_rel_array == NULL || root->append_rel_array[varno] == NULL)
			return NULL;
		varno = root->append_rel_array[varno]->parent_relid;
	}
	return getRTEPermissionInfo(root->parse->rteperminfos, planner_rt_fetch(varno, root))
		->selectedCols;
}

typedef RTEPermissionInfo RelationRights;
#define rights_of_plan(plan) ((plan)->permInfos)

void
compat_check_rights(Query *query, RangeTblEntry *entry, Oid role)
{
	RTEPermissionInfo *rights = getRTEPermissionInfo(query->rteperminfos, entry);

	rights->checkAsUser = role;
	entry->perminfoindex = 1;
	ExecCheckPermissions(list_make1(entry), list_make1(rights), true);
}

void
compat_vacuum_horizons(Relation relation, const VacuumParams *params, TransactionId *oldest_xid,
					   MultiXactId *oldest_multi)
{
	struct VacuumCutoffs cutoffs;

	vacuum_get_cutoffs(relation, params, &cutoffs);
	*oldest_xid = cutoffs.OldestXmin;
	*oldest_multi = cutoffs.OldestMxact;
}

int64
compat_dead_tuples(const PgStat_StatTabEntry *statistics)
{
	return statistics->dead_tuples;
}

#else

/* Up to this many pages are written as zeros, as later versions do. */
#define MOST_PAGES_WRITTEN 8

/* Adds pages to a segment that exists, up to its end at most. Returns how many, perhaps none. */
static int
allocate_pages(Relation relation, BlockNumber first, int count)
{
#ifdef HAVE_POSIX_FALLOCATE
	char *base = relpath(RelationGetSmgr(relation)->smgr_rnode, MAIN_FORKNUM);
	char *path = first < RELSEG_SIZE ? base : psprintf("%s.%u", base, first / RELSEG_SIZE);
	int file = OpenTransientFile(path, O_RDWR | PG_BINARY);
	off_t start = first % RELSEG_SIZE;

	count = (int) Min(count, RELSEG_SIZE - start);
	if (file >= 0)
		do
			errno = posix_fallocate(file, start * BLCKSZ, (off_t) count * BLCKSZ);
		while (errno == EINTR);
	if (file >= 0 && (errno == EINVAL || errno == EOPNOTSUPP))
		errno = count = 0;
	if (errno != 0 || CloseTransientFile(file) != 0)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not extend file \"%s\": %m", path),
						errhint("Check free disk space.")));
	if (path != base)
		pfree(path);
	pfree(base);
	return count;
#else
	return 0;
#endif
}

/* Writing a page creates its segment, and has the next checkpoint sync that. */
void
compat_extend_file(Relation relation, BlockNumber first, int count)
{
	static PGAlignedBlock zeros;
	BlockNumber end = first + count;

	while (first < end)
	{
		CHECK_FOR_INTERRUPTS();
		smgrextend(RelationGetSmgr(relation), MAIN_FORKNUM, first++, zeros.data, false);
		if (end - first >= MOST_PAGES_WRITTEN && first % RELSEG_SIZE != 0)
			first += allocate_pages(relation, first, (int) (end - first));
	}
}

const Bitmapset *
compat_selected_columns(PlannerInfo *root, Index varno)
{
	return planner_rt_fetch(varno, root)->selectedCols;
}

typedef RangeTblEntry RelationRights;
#define rights_of_plan(plan) ((plan)->rtable)

void
compat_check_rights(Query *query, RangeTblEntry *entry, Oid role)
{
	entry->checkAsUser = role;
	ExecCheckRTPerms(list_make1(entry), true);
}

void
compat_vacuum_horizons(Relation relation, const VacuumParams *params, TransactionId *oldest_xid,
					   MultiXactId *oldest_multi)
{
	TransactionId freeze_limit;
	MultiXactId multi_limit;

	vacuum_set_xid_limits(relation, 0, 0, 0, 0, oldest_xid, oldest_multi, &freeze_limit,
						  &multi_limit);
}

int64
compat_dead_tuples(const PgStat_StatTabEntry *statistics)
{
	return statistics->n_dead_tuples;
}

#endif

bool
compat_plan_selects_column(const PlannedStmt *plan, int attnum)
{
	ListCell *cell;

	foreach(cell, rights_of_plan(plan))
	{
		if (bms_is_member(attnum - FirstLowInvalidHeapAttributeNumber,
						  ((const RelationRights *) lfirst(cell))->selectedCols))
			return true;
	}
	return false;
}

#if PG_VERSION_NUM >= 170000

BlockNumber
compat_next_streamed_block(ReadStream *stream)
{
	Buffer buffer = read_stream_next_buffer(stream, NULL);
	BlockNumber block;

	if (!BufferIsValid(buffer))
		return InvalidBlockNumber;
	block = BufferGetBlockNumber(buffer);
	ReleaseBuffer(buffer);
	return block;
}

Expr *
compat_window_bound(const WindowClause *window, const WindowFunc *function)
{
	return function->runCondition
			   ? linitial_node(WindowFuncRunCondition, function->runCondition)->arg
			   : NULL;
}

#else

Expr *
compat_window_bound(const WindowClause *window, const WindowFunc *function)
{
	List *sides = window->runCondition ? linitial_node(OpExpr, window->runCondition)->args : NIL;

	if (sides == NIL)
		return NULL;
	return IsA(linitial(sides), WindowFunc) ? lsecond(sides) : linitial(sides);
}

#endif

#if PG_VERSION_NUM >= 180000

bool
compat_collation_is_c(Oid collation)
{
	return pg_newlocale_from_collation(collation)->collate_is_c;
}

void
compat_disable_path(Path *path)
{
	path->disabled_nodes++;
}

/* cluster_rel closes the table. */
void
compat_rewrite_table(Oid relation_id)
{
	cluster_rel(table_open(relation_id, AccessExclusiveLock), InvalidOid, &(ClusterParams) {0});
}

#else

bool
compat_collation_is_c(Oid collation)
{
	return lc_collate_is_c(collation);
}

void
compat_disable_path(Path *path)
{
	path->startup_cost += disable_cost;
	path->total_cost += disable_cost;
}

void
compat_rewrite_table(Oid relation_id)
{
	cluster_rel(relation_id, InvalidOid, &(ClusterParams) {0});
}

#endif
