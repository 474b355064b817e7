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

static MemoryContext
take_block_context(void)
{
	if (nspares == 0)
		return AllocSetContextCreate(CurrentMemoryContext, "widecol block",
									 BLOCK_CONTEXT_KEEP_BYTES, ALLOCSET_DEFAULT_INITSIZE,
									 ALLOCSET_DEFAULT_MAXSIZE);
	MemoryContextSetParent(spares[--nspares], CurrentMemoryContext);
	return spares[nspares];
}

Source *
source_create(size_t size, const SourceMethods *methods, SourceQuery *query, const Stream *stream)
{
	Source *source = palloc(size);

	*source = (Source) {.methods = methods,
						.query = query,
						.stream = *stream,
						.block_context = take_block_context()};
	return source;
}

void
source_destroy(Source *source)
{
	if (nspares == SPARE_CONTEXTS)
		MemoryContextDelete(source->block_context);
	else
	{
		MemoryContextReset(source->block_context);
		MemoryContextSetParent(source->block_context, TopMemoryContext);
		spares[nspares++] = source->block_context;
	}
	pfree(source);
}

void
source_drop_block(Source *source)
{
	source->block = NULL;
	source->loaded = NULL;
	MemoryContextReset(source->block_context);
}
