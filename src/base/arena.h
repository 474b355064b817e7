/*
 * arena.h
 *	  Memory that is filled and reset again and again, as for each batch of a load.
 */
#ifndef WIDECOL_ARENA_H
#define WIDECOL_ARENA_H

#include "utils/memutils.h"

/*
 * An AllocSet takes each chunk over 8 kB from malloc, which gives the pages back to the kernel at
 * the reset. This serves them from a block that it keeps, and whose untouched part costs nothing.
 */
static inline MemoryContext
arena_create(MemoryContext parent, const char *name)
{
	return GenerationContextCreate(parent, name, (size_t) 2 * 1024 * 1024,
								   ALLOCSET_DEFAULT_INITSIZE, ALLOCSET_DEFAULT_MAXSIZE);
}

#endif
