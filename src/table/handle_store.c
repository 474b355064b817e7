/*
 * handle_store.c
 *	  The records behind handles.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "table/handle_store.h"

#define WINDOW_BYTES ((size_t) 2 * MAX_STORE_RECORD)
#define MAX_TAIL_BYTES (256L * 1024 * 1024)

typedef struct Store
{
	StringInfoData tail; /* what follows the file */
	File file;
	uint64 file_length;

	/* A copy of part of the file. */
	char *window;
	uint64 window_start;
	uint64 window_end;
} Store;

static Store store;

uint64
store_length(void)
{
	return store.file_length + store.tail.len;
}

/* The file is ours to close, so that it outlives the subtransaction that happened to open it. */
static void
spill_tail(void)
{
	if (store.file <= 0)
	{
		store.window = MemoryContextAlloc(TopTransactionContext, WINDOW_BYTES);
		store.file = OpenTemporaryFile(true);
	}
	if (FileWrite(store.file, store.tail.data, store.tail.len, (off_t) store.file_length,
				  WAIT_EVENT_BUFFILE_WRITE) != store.tail.len)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not write to file \"%s\": %m", FilePathName(store.file))));
	store.file_length += store.tail.len;
	resetStringInfo(&store.tail);
}

char *
store_append(int size)
{
	if (store.tail.data == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

		initStringInfo(&store.tail);
		MemoryContextSwitchTo(caller);
	}
	if (store.tail.len + size >= Min(work_mem * 1024L, MAX_TAIL_BYTES))
		spill_tail();
	enlargeStringInfo(&store.tail, size);
	store.tail.len += size;
	return store.tail.data + store.tail.len - size;
}

const char *
store_read(uint64 offset)
{
	if (offset >= store.file_length)
		return store.tail.data + (offset - store.file_length);

	if (offset < store.window_start ||
		Min(offset + MAX_STORE_RECORD, store.file_length) > store.window_end)
	{
		int size = Min(WINDOW_BYTES, store.file_length - offset);

		store.window_end = 0;
		if (FileRead(store.file, store.window, size, (off_t) offset, WAIT_EVENT_BUFFILE_READ) !=
			size)
			ereport(ERROR, (errcode_for_file_access(),
							errmsg("could not read file \"%s\": %m", FilePathName(store.file))));
		store.window_start = offset;
		store.window_end = offset + size;
	}
	return store.window + (offset - store.window_start);
}

void
store_reset(void)
{
	File file = store.file;

	store = (Store) {0};
	if (file > 0)
		FileClose(file);
}
