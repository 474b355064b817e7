/*
 * scratch.c
 *	  Memory for one write or lookup.
 */
#include "postgres.h"

#include "base/arena.h"
#include "table/scratch.h"

static MemoryContext scratch;

MemoryContext
scratch_enter(void)
{
	if (scratch == NULL)
		scratch = arena_create(TopMemoryContext, "widecol scratch");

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
