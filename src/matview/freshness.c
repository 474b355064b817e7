/*
 * freshness.c
 *	  Keeps a view from the snapshots that are older than its rows.
 *
 * A snapshot that does not see the transaction that filled a view would find it empty. That
 * transaction leaves its mark as the xmin of the view's rule, much as with pg_index.indcheckxmin.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "catalog/pg_rewrite.h"
#include "rewrite/rewriteSupport.h"
#include "storage/proc.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "base/compat.h"
#include "matview/compare.h"
#include "matview/definition.h"
#include "matview/freshness.h"

/* The views that this transaction filled with rows that its own snapshot does not have. */
static List *views_ahead;
static LocalTransactionId views_ahead_transaction;

static List *
get_views_ahead(void)
{
	return views_ahead_transaction == MY_LOCAL_XID ? views_ahead : NIL;
}

static HeapTuple
get_rule(Oid view_id)
{
	HeapTuple rule = SearchSysCache2(RULERELNAME, ObjectIdGetDatum(view_id),
									 CStringGetDatum(ViewSelectRuleName));

	if (!HeapTupleIsValid(rule))
		elog(ERROR, "cache lookup failed for the rule of relation %u", view_id);
	return rule;
}

static void
mark_rule(Relation view)
{
	Relation catalog = table_open(RewriteRelationId, RowExclusiveLock);
	HeapTuple rule = get_rule(RelationGetRelid(view));

	CatalogTupleUpdate(catalog, &rule->t_self, heap_copytuple(rule));
	ReleaseSysCache(rule);
	table_close(catalog, RowExclusiveLock);
	CommandCounterIncrement();
}

void
freshness_note_fill(Relation view, Relation base)
{
	mark_rule(view);
	if (!IsolationUsesXactSnapshot())
		return;

	PushActiveSnapshot(GetTransactionSnapshot());
	if (view_compare(view, base, GetActiveSnapshot(), NULL, NULL) > 0)
	{
		MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

		views_ahead = lappend_oid(get_views_ahead(), RelationGetRelid(view));
		views_ahead_transaction = MY_LOCAL_XID;
		MemoryContextSwitchTo(caller);
	}
	PopActiveSnapshot();
}

static bool
was_filled_after(Oid view_id, Snapshot snapshot)
{
	HeapTuple rule = get_rule(view_id);
	TransactionId filler = HeapTupleHeaderGetXmin(rule->t_data);
	bool later = TransactionIdIsCurrentTransactionId(filler)
					 ? HeapTupleHeaderGetCmin(rule->t_data) >= snapshot->curcid
					 : XidInMVCCSnapshot(filler, snapshot);

	ReleaseSysCache(rule);
	return later || list_member_oid(get_views_ahead(), view_id);
}

void
freshness_check(Oid view_id, Snapshot snapshot)
{
	Relation view;

	if (!IsMVCCSnapshot(snapshot) || !was_filled_after(view_id, snapshot))
		return;
	view = table_open(view_id, AccessShareLock);
	if (view_is_maintained(view) && RelationIsPopulated(view))
		ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
						errmsg("could not serialize access to materialized view \"%s\"",
							   RelationGetRelationName(view)),
						errdetail("The view was filled after the snapshot was taken."),
						errhint("The transaction might succeed if retried.")));
	table_close(view, AccessShareLock);
}
