/*
 * scratch.c
 *	  Memory for one write or lookup.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "table/scratch.h"

/* Large enough that a batch of COPY takes no memory from malloc, and gives none back. */
#define SCRATCH_KEEP_BYTES ((size_t) 512 * 1024)

static MemoryContext scratch;

MemoryContext
scratch_enter(void)
{
	if (scratch == NULL)
		scratch = AllocSetContextCreate(TopMemoryContext, "widecol scratch", SCRATCH_KEEP_BYTES,
										ALLOCSET_DEFAULT_INITSIZE, ALLOCSET_DEFAULT_MAXSIZE);

	/* An operation that failed left its memory here. */
	MemoryContextReset(scratch);
	return MemoryContextSwitchTo(scratch);
}

void
scratch_leave(MemoryContext caller)
{
	MemoryContextSwitchTo(caller);
	MemoryContextReset(scratch);
}
