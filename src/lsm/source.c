/*
 * source.c
 *	  What memtable sources and run sources share.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "lsm/source.h"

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
	source->block_context = AllocSetContextCreate(context, "widecol block", ALLOCSET_DEFAULT_SIZES);
	return source;
}

void
source_drop_block(Source *source)
{
	source->block = NULL;
	source->loaded = NULL;
	MemoryContextReset(source->block_context);
}
