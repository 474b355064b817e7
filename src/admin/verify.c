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
#include "admin/check_view.h"
#include "base/compat.h"
#include "index/build.h"
#include "index/secondary.h"
#include "lsm/deletions.h"
#include "lsm/space.h"
#include "matview/definition.h"
#include "matview/triggers.h"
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
	Relation table;

	/* What is being checked. */
	Relation relation; /* the table or an index */
	const Ring *ring;
	int range;
	Manifest manifest;
	int member;
	Oid view_id;
} Verification;

typedef void (*CheckStep)(Verification *verification);

static void
add_problem(Verification *verification, BlockNumber block, const char *problem)
{
	Relation relation = verification->relation;
	const char *text =
		relation == verification->table
			? problem
			: psprintf("Index \"%s\": %s", RelationGetRelationName(relation), problem);
	Datum values[] = {Int32GetDatum(verification->range), Int64GetDatum(block),
					  CStringGetTextDatum(text)};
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
verify_deletions(Verification *verification)
{
	Tree tree = ring_tree(verification->relation, verification->ring, verification->range);

	deletions_check(&tree, &verification->manifest);
}

static void
verify_extents(Verification *verification)
{
	Relation relation = verification->relation;
	SpaceMap map;

	file_lock(relation, file_metapage(relation), LOCK_ALLOCATE);
	map = space_map_read(relation);
	file_unlock(relation, file_metapage(relation), LOCK_ALLOCATE);
	for (int i = 1; i < map.nextents; i++)
		if (map.extents[i].first < map.extents[i - 1].first + map.extents[i - 1].npages)
			report_damage(relation, map.extents[i].first, "The page is listed twice.");
}

static void
verify_primary_key(Verification *verification)
{
	Relation index =
		index_open(RelationGetPrimaryKeyIndex(verification->relation, false), AccessShareLock);
	Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
	DuplicateSearch search = find_duplicate_key(verification->relation, index, snapshot);

	if (search.found)
		ereport(ERROR,
				(errcode(ERRCODE_DATA_CORRUPTED),
				 errmsg("Primary key %s is duplicated.", search.key ? search.key : "value")));
	UnregisterSnapshot(snapshot);
	index_close(index, AccessShareLock);
}

/* Surplus entries are no fault: lookups check them, and VACUUM drops them. */
static void
verify_index_entries(Verification *verification)
{
	Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
	int64 missing = secondary_count_missing(verification->table, verification->relation, snapshot);

	if (missing > 0)
		ereport(ERROR, (errcode(ERRCODE_DATA_CORRUPTED),
						errmsg("Rows with no entry: %lld.", (long long) missing)));
	UnregisterSnapshot(snapshot);
}

static void
verify_index_keys(Verification *verification)
{
	DuplicateSearch search = secondary_find_duplicate(verification->table, verification->relation);

	if (search.found)
		ereport(ERROR, (errcode(ERRCODE_DATA_CORRUPTED),
						errmsg("Key %s is duplicated.", search.key ? search.key : "value")));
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
	attempt(verification, verify_deletions);
}

/* False if it is damaged. Further checks would only trip over the same damage again. */
static bool
verify_file(Verification *verification, Relation relation)
{
	int nproblems = verification->nproblems;

	verification->relation = relation;
	if (!attempt(verification, verify_metapage))
		return false;
	verification->ring = ring_read(relation);
	if (verification->ring == NULL)
		return true;

	for (verification->range = 0; verification->range < (int) verification->ring->nranges;
		 verification->range++)
		verify_range(verification);
	verification->range = NO_RANGE;

	/* Redo does not take LOCK_ALLOCATE. */
	return verification->nproblems == nproblems &&
		   (RecoveryInProgress() || attempt(verification, verify_extents));
}

static void
verify_index(Verification *verification, Oid index_id)
{
	Relation index = try_relation_open(index_id, AccessShareLock);

	if (index == NULL)
		return;
	if (index->rd_index->indisvalid && verify_file(verification, index))
	{
		attempt(verification, verify_index_entries);
		if (index->rd_index->indisunique)
			attempt(verification, verify_index_keys);
	}
	relation_close(index, AccessShareLock);
}

static void
verify_table(Verification *verification)
{
	Relation table = verification->table;
	ListCell *cell;

	if (!verify_file(verification, table))
		return;
	if (OidIsValid(RelationGetPrimaryKeyIndex(table, false)))
		attempt(verification, verify_primary_key);
	foreach(cell, secondary_index_list(table))
		verify_index(verification, lfirst_oid(cell));
}

static void
add_view_problem(const char *problem, void *verification)
{
	add_problem(verification, InvalidBlockNumber, problem);
}

static void
verify_view(Verification *verification)
{
	check_view(verification->view_id, add_view_problem, verification);
}

/* The table itself if it is a maintained view, else those that it is the base of. */
static void
verify_views(Verification *verification)
{
	Relation table = verification->table;
	List *views =
		view_is_maintained(table) ? list_make1_oid(RelationGetRelid(table)) : views_of_table(table);
	ListCell *cell;

	verification->relation = table;
	foreach(cell, views)
	{
		verification->view_id = lfirst_oid(cell);
		attempt(verification, verify_view);
	}
}

Datum
widecol_verify(PG_FUNCTION_ARGS)
{
	Verification *verification = palloc0(sizeof(Verification));

	InitMaterializedSRF(fcinfo, 0);
	verification->result = (ReturnSetInfo *) fcinfo->resultinfo;
	verification->table = open_wide_table_or_base(PG_GETARG_OID(0), RIGHT_OWNER);
	verification->range = NO_RANGE;
	if (is_wide_table(verification->table))
		verify_table(verification);
	if (verification->nproblems == 0)
		verify_views(verification);
	relation_close(verification->table, AccessShareLock);
	PG_RETURN_VOID();
}
