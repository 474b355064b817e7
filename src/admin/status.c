/*
 * status.c
 *	  The functions behind widecol.ranges and widecol.workers.
 */
#include "postgres.h"

#include "access/relation.h"
#include "funcapi.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"

#include "admin/access.h"
#include "base/compat.h"
#include "base/settings.h"
#include "lsm/memtable.h"
#include "ring/activity.h"
#include "table/table.h"
#include "worker/delegate.h"

SQL_FUNCTION(widecol_table_ranges);
SQL_FUNCTION(widecol_worker_status);

static void
put_range(ReturnSetInfo *result, WideTable *table, int range)
{
	const Ring *ring = table->ring;
	Tree tree = ring_tree(table->relation, ring, range);
	int64 run_bytes = 0;
	int64 log_bytes = 0;
	int64 cached_bytes = 0;
	Manifest manifest;

	ring_read_manifest(table->relation, ring, range, &manifest);
	for (int i = 0; i < manifest.nruns; i++)
		run_bytes += (int64) manifest.runs[i].stream.length;
	for (int i = 0; i < manifest.nsegments; i++)
	{
		log_bytes += (int64) manifest.segments[i].stream.length;
		cached_bytes += (int64) memtable_bytes(&tree, &manifest.segments[i].stream);
	}

	{
		Datum values[] = {Int64GetDatum(ring_first_token(ring, range)),
						  Int64GetDatum(ring_last_token(ring, range)),
						  Int32GetDatum(ring_owner(ring, range)),
						  Int32GetDatum(manifest.nruns),
						  Int64GetDatum(Max(manifest_net_rows(&manifest), 0)),
						  Int64GetDatum(run_bytes + log_bytes),
						  Int64GetDatum(ring_is_stored(ring) ? activity_reads(&tree) : 0),
						  Int64GetDatum(manifest.writes),
						  Int64GetDatum(log_bytes),
						  Int64GetDatum(manifest.flushes),
						  Int64GetDatum(manifest.compactions),
						  Int64GetDatum(cached_bytes)};
		bool nulls[lengthof(values)] = {0};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
}

/* A table that was dropped since the view read pg_class has no ranges. */
Datum
widecol_table_ranges(PG_FUNCTION_ARGS)
{
	Oid relation_id = PG_GETARG_OID(0);
	Relation relation;

	InitMaterializedSRF(fcinfo, 0);
	if (!PG_GETARG_BOOL(1))
		LockRelationOid(relation_id, AccessShareLock);
	else if (!ConditionalLockRelationOid(relation_id, AccessShareLock))
		PG_RETURN_VOID();

	relation = try_relation_open(relation_id, NoLock);
	if (relation != NULL)
	{
		WideTable *table = is_wide_table(relation) && table_file_is_readable(relation)
							   ? wide_table_get(relation)
							   : NULL;

		for (int range = 0; table != NULL && range < (int) table->ring->nranges; range++)
			put_range((ReturnSetInfo *) fcinfo->resultinfo, table, range);
		relation_close(relation, NoLock);
	}
	UnlockRelationOid(relation_id, AccessShareLock);
	PG_RETURN_VOID();
}

Datum
widecol_worker_status(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	InitMaterializedSRF(fcinfo, 0);
	for (int worker = 0; worker < setting_workers; worker++)
	{
		WorkerStatus status = worker_status(worker);
		Datum values[] = {Int32GetDatum(worker),
						  Int32GetDatum(status.pid),
						  ObjectIdGetDatum(status.database),
						  CStringGetTextDatum(status.state),
						  Int32GetDatum(status.backlog),
						  Int64GetDatum(status.flushes),
						  Int64GetDatum(status.compactions)};
		bool nulls[lengthof(values)] = {false, status.pid == 0, !OidIsValid(status.database)};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
	PG_RETURN_VOID();
}
