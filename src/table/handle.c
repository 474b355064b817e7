/*
 * handle.c
 *	  A row's ctid.
 *
 * A handle is a number: where its record lies in the store, plus a base. The base begins at random
 * and only grows, so a handle from another transaction or session is unknown, and hits no row.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/pg_trigger.h"
#include "common/hashfn.h"
#include "common/pg_prng.h"
#include "executor/executor.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "base/transaction.h"
#include "table/handle.h"
#include "table/handle_store.h"

#define OFFSETS_PER_BLOCK 2048
#define RECORD_UNIT 8

/* Below the least base, which is also beyond the ctids that people type. */
#define NUMBER_UNASSIGNED (UINT64CONST(0xFFFFFF) * OFFSETS_PER_BLOCK)
#define NUMBER_DUPLICATE (NUMBER_UNASSIGNED + 1)
#define FIRST_SCAN_NUMBER (NUMBER_UNASSIGNED + 2)
#define LEAST_BASE (UINT64CONST(1) << 36)
#define GREATEST_BASE (UINT64CONST(1) << 42)

/* The position follows. */
typedef struct HandleRecord
{
	uint32 check; /* tells the start of a record from its middle */
	Oid relation_id;
} HandleRecord;

typedef struct VersionName
{
	Oid relation_id;
	const Position *position;
} VersionName;

typedef struct KnownVersion
{
	uint64 number; /* 0 stands for the version being looked up */
	uint32 hash;
	char status;
} KnownVersion;

static uint64 base;
static bool sql_reads_ctid;
static ExecutorStart_hook_type previous_executor_start;
static VersionName sought;

static const HandleRecord *
record_of(uint64 number)
{
	return (const HandleRecord *) store_read((number - base) * RECORD_UNIT);
}

static bool
names_sought(uint64 number)
{
	const HandleRecord *record = record_of(number);

	return record->relation_id == sought.relation_id &&
		   position_compare((const Position *) (record + 1), sought.position) == 0;
}

/* The table keeps only numbers, and compares through the store. */
#define SH_PREFIX known
#define SH_ELEMENT_TYPE KnownVersion
#define SH_KEY_TYPE uint64
#define SH_KEY number
#define SH_HASH_KEY(table, key) hash_bytes((uint8 *) sought.position->data, sought.position->length)
#define SH_EQUAL(table, stored, key) names_sought(stored)
#define SH_STORE_HASH
#define SH_GET_HASH(table, element) ((element)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static known_hash *visible_handles;

static void
set_number(ItemPointer handle, uint64 number)
{
	ItemPointerSet(handle, number / OFFSETS_PER_BLOCK, number % OFFSETS_PER_BLOCK + 1);
}

static uint64
number_of(ItemPointer handle)
{
	return (uint64) ItemPointerGetBlockNumberNoCheck(handle) * OFFSETS_PER_BLOCK +
		   ItemPointerGetOffsetNumberNoCheck(handle) - 1;
}

static uint64
add_record(Relation relation, const Position *position)
{
	uint64 number;
	HandleRecord *record;

	if (base == 0)
		base = pg_prng_uint64_range(&pg_global_prng_state, LEAST_BASE, GREATEST_BASE / 2);
	number = base + store_length() / RECORD_UNIT;
	record = (HandleRecord *) store_append(
		(int) TYPEALIGN(RECORD_UNIT, sizeof(HandleRecord) + position_size(position)));
	*record = (HandleRecord) {murmurhash32((uint32) number), RelationGetRelid(relation)};
	memcpy(record + 1, position, position_size(position));
	return number;
}

static uint64
find_or_add_record(Relation relation, const Position *position)
{
	const KnownVersion *known;
	uint64 number;
	bool found;

	if (visible_handles == NULL)
		visible_handles = known_create(TopTransactionContext, 64, NULL);
	sought = (VersionName) {RelationGetRelid(relation), position};
	known = known_lookup(visible_handles, 0);
	if (known != NULL)
		return known->number;

	number = add_record(relation, position);
	known_insert(visible_handles, number, &found);
	return number;
}

/* Such a trigger can compare OLD.ctid or NEW.ctid with those that it reads. */
static bool
has_user_row_trigger(Relation relation)
{
	const TriggerDesc *triggers = relation->trigdesc;

	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
		if (!triggers->triggers[i].tgisinternal && TRIGGER_FOR_ROW(triggers->triggers[i].tgtype))
			return true;
	return false;
}

void
handle_assign(Relation relation, const Position *position, HandleUse use, ItemPointer handle)
{
	if (use == HANDLES_NONE)
		set_number(handle, NUMBER_UNASSIGNED);
	else if (use == HANDLES_PRIVATE && !has_user_row_trigger(relation))
		set_number(handle, add_record(relation, position));
	else
		set_number(handle, find_or_add_record(relation, position));
}

Position *
handle_resolve(Relation relation, ItemPointer handle)
{
	uint64 number = number_of(handle);
	const HandleRecord *record = NULL;

	if (number >= base && number - base < store_length() / RECORD_UNIT &&
		ItemPointerGetOffsetNumberNoCheck(handle) <= OFFSETS_PER_BLOCK)
		record = record_of(number);
	if (record == NULL || record->check != murmurhash32((uint32) number))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("ctid (%u,%u) is not one that this transaction read from a widecol "
						"table",
						ItemPointerGetBlockNumberNoCheck(handle),
						ItemPointerGetOffsetNumberNoCheck(handle)),
				 errhint("A ctid of table \"%s\" lasts for one transaction. Identify rows by "
						 "their key.",
						 RelationGetRelationName(relation))));

	if (record->relation_id != RelationGetRelid(relation))
		return NULL;
	return position_copy((const Position *) (record + 1));
}

bool
handle_is_assigned(ItemPointer handle)
{
	return number_of(handle) >= LEAST_BASE;
}

void
handle_name_scan(ItemPointer name)
{
	static uint32 scans_named;

	set_number(name, FIRST_SCAN_NUMBER + scans_named++);
}

void
handle_set_duplicate(ItemPointer handle)
{
	set_number(handle, NUMBER_DUPLICATE);
}

bool
handle_is_duplicate(ItemPointer handle)
{
	return number_of(handle) == NUMBER_DUPLICATE;
}

HandleUse
handle_use_for_write(HandleUse needed)
{
	return sql_reads_ctid ? HANDLES_VISIBLE : needed;
}

/* An access method is not told whether the statement says RETURNING ctid. */
static void
watch_for_ctid(QueryDesc *query, int flags)
{
	sql_reads_ctid |=
		compat_plan_selects_column(query->plannedstmt, SelfItemPointerAttributeNumber);
	if (previous_executor_start)
		previous_executor_start(query, flags);
	else
		standard_ExecutorStart(query, flags);
}

static void
end_transaction(XactEvent event, void *argument)
{
	if (!event_ends_transaction(event))
		return;

	base += store_length() / RECORD_UNIT;
	if (base > GREATEST_BASE)
		base = 0;
	sql_reads_ctid = false;
	visible_handles = NULL;
	store_reset();
}

void
handle_init(void)
{
	previous_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = watch_for_ctid;
	RegisterXactCallback(end_transaction, NULL);
}
