/*
 * insert_buffer.c
 *	  Gathers the rows of one INSERT statement into batches, as COPY does.
 *
 * A statement cannot see its own rows, so they can wait as long as nothing needs their
 * handles. A function that it calls can see them, so the first query that runs inside the
 * statement writes them out and ends the gathering. Keys are checked when rows are written.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "lsm/log.h"
#include "lsm/node.h"
#include "table/handle.h"
#include "table/insert.h"
#include "table/insert_buffer.h"
#include "table/row.h"
#include "table/scratch.h"
#include "table/unique.h"

#define BUFFER_ROWS 1000

typedef enum BufferState
{
	BUFFER_UNUSED, /* the first row is written at once, as it is often the only one */
	BUFFER_GATHERING,
	BUFFER_WRITING,
	BUFFER_CLOSED
} BufferState;

typedef struct InsertBuffer
{
	BufferState state;
	Relation relation;
	MemoryContext statement_context;

	MemoryContext context; /* of the rows */
	RowConverter converter;
	Entry *entries;
	int count;
	size_t bytes;
} InsertBuffer;

/* The innermost statement's, if it has one. */
static InsertBuffer *current;
static ExecutorRun_hook_type previous_executor_run;

static void
write_rows(InsertBuffer *buffer)
{
	bool duplicate[BUFFER_ROWS];
	MemoryContext caller;

	if (buffer->state == BUFFER_WRITING)
		ereport(ERROR, (errcode(ERRCODE_IN_FAILED_SQL_TRANSACTION),
						errmsg("could not insert into table \"%s\"",
							   RelationGetRelationName(buffer->relation)),
						errdetail("A function that the statement called caught the error from "
								  "writing its earlier rows.")));
	if (buffer->count == 0)
		return;

	buffer->state = BUFFER_WRITING;
	caller = scratch_enter();
	insert_entries(wide_table_get_for_write(buffer->relation), buffer->entries, buffer->count,
				   duplicate);
	scratch_leave(caller);
	for (int i = 0; i < buffer->count; i++)
		if (duplicate[i])
			report_duplicate_row(buffer->relation, buffer->entries[i].values,
								 buffer->entries[i].nulls);

	pgstat_count_heap_insert(buffer->relation, buffer->count);
	MemoryContextReset(buffer->context);
	buffer->count = 0;
	buffer->bytes = 0;
	buffer->state = BUFFER_GATHERING;
}

void
insert_buffer_interrupt(void)
{
	if (current == NULL)
		return;
	write_rows(current);
	current->state = BUFFER_CLOSED;
}

static void
gather_row(InsertBuffer *buffer, TupleTableSlot *slot, CommandId cid)
{
	MemoryContext caller;
	Entry *entry;

	if (buffer->context == NULL)
	{
		buffer->entries =
			MemoryContextAlloc(buffer->statement_context, BUFFER_ROWS * sizeof(Entry));
		buffer->context = AllocSetContextCreate(buffer->statement_context, "widecol insert buffer",
												ALLOCSET_DEFAULT_SIZES);
	}

	caller = MemoryContextSwitchTo(buffer->context);
	if (buffer->count == 0)
		row_converter_init(&buffer->converter, wide_table_get_for_write(buffer->relation),
						   RelationGetDescr(buffer->relation), true);
	entry = &buffer->entries[buffer->count];
	row_convert(&buffer->converter, slot, GetCurrentTransactionId(), cid, entry);
	buffer->bytes += node_values_size(entry);
	buffer->count++;
	MemoryContextSwitchTo(caller);
}

bool
insert_buffer_add(Relation relation, TupleTableSlot *slot, CommandId cid)
{
	InsertBuffer *buffer = current;

	if (buffer == NULL || buffer->relation != relation)
		return false;
	if (buffer->state == BUFFER_UNUSED)
	{
		buffer->state = BUFFER_GATHERING;
		return false;
	}
	if (buffer->state != BUFFER_GATHERING || wide_table_get_for_write(relation)->needs_handles)
		return false;

	gather_row(buffer, slot, cid);
	handle_assign(relation, NULL, HANDLES_NONE, &slot->tts_tid);
	if (buffer->count == BUFFER_ROWS || buffer->bytes >= BATCH_VALUE_BYTES)
		write_rows(buffer);
	return true;
}

/* NULL unless the statement is an INSERT whose rows can wait. */
static Relation
gathering_target(const QueryDesc *query)
{
	const ModifyTableState *modify = (const ModifyTableState *) query->planstate;
	Relation relation;

	if (query->operation != CMD_INSERT || !IsA(modify, ModifyTableState) ||
		query->plannedstmt->hasReturning || query->plannedstmt->hasModifyingCTE ||
		((const ModifyTable *) modify->ps.plan)->onConflictAction != ONCONFLICT_NONE)
		return NULL;
	relation = modify->resultRelInfo->ri_RelationDesc;
	return is_wide_table(relation) ? relation : NULL;
}

static void
run_executor(QueryDesc *query, ScanDirection direction, EXECUTOR_RUN_PARAMETERS)
{
	ExecutorRun_hook_type run =
		previous_executor_run ? previous_executor_run : standard_ExecutorRun;
	InsertBuffer *outer = current;
	InsertBuffer buffer;
	Relation target = gathering_target(query);

	insert_buffer_interrupt();
	if (target == NULL)
	{
		run(query, direction, EXECUTOR_RUN_ARGUMENTS);
		return;
	}

	buffer = (InsertBuffer) {.relation = target, .statement_context = query->estate->es_query_cxt};
	current = &buffer;
	PG_TRY();
	{
		run(query, direction, EXECUTOR_RUN_ARGUMENTS);
		write_rows(&buffer);
	}
	PG_FINALLY();
	{
		current = outer;
	}
	PG_END_TRY();
}

void
insert_buffer_init(void)
{
	previous_executor_run = ExecutorRun_hook;
	ExecutorRun_hook = run_executor;
}
