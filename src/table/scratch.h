/*
 * scratch.h
 *	  Memory for one write or lookup. They call no SQL, and so never nest.
 */
#ifndef WIDECOL_SCRATCH_H
#define WIDECOL_SCRATCH_H

/* Returns the context to go back to. */
extern MemoryContext scratch_enter(void);
extern void scratch_leave(MemoryContext caller);

#endif
