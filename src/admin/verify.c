/*
 * verify.c
 *	  widecol.verify: a row for each inconsistency in a table.
 *
 * Readers raise an error at damage. So each check runs in a subtransaction, and its error becomes
 * a row, which lets the other checks go on.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/relation.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "admin/access.h"
#include "admin/check_tree.h"
#include "base/compat.h"
#include "lsm/space.h"
#include "storage/damage.h"
#include "storage/file.h"
#include "table/table.h"
#include "table/unique.h"

#define NO_RANGE (-1)

SQL_FUNCTION(widecol_verify);

typedef struct Verification
{
	ReturnSetInfo *result;
	int nproblems;
	Relation relation;
	const Ring *ring;

	/* What is being checked. */
	int range;
	Manifest manifest;
	int member;
} Verification;

typedef void (*CheckStep)(Verification *verification);

static void
add_problem(Verification *verification, BlockNumber block, const char *problem)
{
	Datum values[] = {Int32GetDatum(verification->range), Int64GetDatum(block),
					  CStringGetTextDatum(problem)};
	bool nulls[] = {verification->range == NO_RANGE, block == InvalidBlockNumber, false};

	tuplestore_putvalues(verification->result->setResult, verification->result->setDesc, values,
						 nulls);
	verification->nproblems++;
}

/* Returns the error that a step raised, or NULL. */
static ErrorData *
catch_error(Verification *verification, CheckStep step)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch = AllocSetContextCreate(caller, "widecol verify", ALLOCSET_DEFAULT_SIZES);
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(scratch);
	PG_TRY();
	{
		step(verification);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	MemoryContextDelete(scratch);
	return error;
}

/* False if the step found damage. */
static bool
attempt(Verification *verification, CheckStep step)
{
	ErrorData *error;

	last_damaged_block = InvalidBlockNumber;
	error = catch_error(verification, step);
	if (error == NULL)
		return true;
	if (error->sqlerrcode != ERRCODE_DATA_CORRUPTED)
		ReThrowError(error);
	add_problem(verification, last_damaged_block, error->detail ? error->detail : error->message);
	return false;
}

static void
verify_metapage(Verification *verification)
{
	ring_read(verification->relation);
}

static void
verify_manifest(Verification *verification)
{
	ring_read_manifest(verification->relation, verification->ring, verification->range,
					   &verification->manifest);
}

static void
verify_segment(Verification *verification)
{
	check_segment(verification->relation, verification->ring, verification->range,
				  &verification->manifest.segments[verification->member]);
}

static void
verify_run(Verification *verification)
{
	check_run(verification->relation, verification->ring, verification->range,
			  &verification->manifest.runs[verification->member]);
}

static void
verify_extents(Verification *verification)
{
	Relation relation = verification->relation;
	SpaceMap map;

	file_lock(relation, METAPAGE_BLOCK, LOCK_ALLOCATE);
	map = space_map_read(relation);
	file_unlock(relation, METAPAGE_BLOCK, LOCK_ALLOCATE);
	for (int i = 1; i < map.nextents; i++)
		if (map.extents[i].first < map.extents[i - 1].first + map.extents[i - 1].npages)
			report_damage(relation, map.extents[i].first, "The page is listed twice.");
}

static void
verify_primary_key(Verification *verification)
{
	Relation index =
		index_open(RelationGetPrimaryKeyIndex(verification->relation), AccessShareLock);
	Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
	DuplicateSearch search = find_duplicate_key(verification->relation, index, snapshot);

	if (search.found)
		ereport(ERROR,
				(errcode(ERRCODE_DATA_CORRUPTED),
				 errmsg("Primary key %s is duplicated.", search.key ? search.key : "value")));
	UnregisterSnapshot(snapshot);
	index_close(index, AccessShareLock);
}

static void
verify_range(Verification *verification)
{
	int *member = &verification->member;

	if (!attempt(verification, verify_manifest))
		return;
	for (*member = 0; *member < verification->manifest.nsegments; (*member)++)
		attempt(verification, verify_segment);
	for (*member = 0; *member < verification->manifest.nruns; (*member)++)
		attempt(verification, verify_run);
}

static void
verify_table(Verification *verification)
{
	if (!attempt(verification, verify_metapage))
		return;
	verification->ring = ring_read(verification->relation);
	if (verification->ring == NULL)
		return;

	for (verification->range = 0; verification->range < (int) verification->ring->nranges;
		 verification->range++)
		verify_range(verification);

	/* These would only trip over the same damage again. Redo does not take LOCK_ALLOCATE. */
	verification->range = NO_RANGE;
	if (verification->nproblems == 0 && !RecoveryInProgress())
		attempt(verification, verify_extents);
	if (verification->nproblems == 0 &&
		OidIsValid(RelationGetPrimaryKeyIndex(verification->relation)))
		attempt(verification, verify_primary_key);
}

Datum
widecol_verify(PG_FUNCTION_ARGS)
{
	Verification *verification = palloc0(sizeof(Verification));

	InitMaterializedSRF(fcinfo, 0);
	verification->result = (ReturnSetInfo *) fcinfo->resultinfo;
	verification->relation = open_wide_table(PG_GETARG_OID(0), RIGHT_OWNER);
	verification->range = NO_RANGE;
	verify_table(verification);
	relation_close(verification->relation, AccessShareLock);
	PG_RETURN_VOID();
}
