/*
 * source.c
 *	  What memtable sources and run sources share.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "lsm/source.h"

/*
 * Block contexts are kept from one query to the next. Otherwise each short query would make malloc
 * grow the heap and shrink it again, which costs more than the rest of the read.
 */
#define SPARE_CONTEXTS 8
#define BLOCK_CONTEXT_KEEP_BYTES ((size_t) 96 * 1024)

static MemoryContext spares[SPARE_CONTEXTS];
static int nspares;

static void
release_block_context(void *argument)
{
	MemoryContext context = argument;

	if (nspares == SPARE_CONTEXTS)
	{
		MemoryContextDelete(context);
		return;
	}
	MemoryContextReset(context);
	spares[nspares++] = context;
}

/* The result is released when "owner" is. */
static MemoryContext
take_block_context(MemoryContext owner)
{
	MemoryContextCallback *release = MemoryContextAlloc(owner, sizeof(MemoryContextCallback));

	release->func = release_block_context;
	release->arg =
		nspares > 0
			? spares[--nspares]
			: AllocSetContextCreate(TopMemoryContext, "widecol block", BLOCK_CONTEXT_KEEP_BYTES,
									ALLOCSET_DEFAULT_INITSIZE, ALLOCSET_DEFAULT_MAXSIZE);
	MemoryContextRegisterResetCallback(owner, release);
	return release->arg;
}

Source *
source_create(size_t size, const SourceMethods *methods, SourceQuery *query, const Stream *stream)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "widecol source", ALLOCSET_DEFAULT_SIZES);
	Source *source = MemoryContextAllocZero(context, size);

	source->methods = methods;
	source->query = query;
	source->stream = *stream;
	source->context = context;
	source->block_context = take_block_context(context);
	return source;
}

void
source_drop_block(Source *source)
{
	source->block = NULL;
	source->loaded = NULL;
	MemoryContextReset(source->block_context);
}
