/*
 * shmem.h
 *	  Gives each module its area of shared memory.
 */
#ifndef WIDECOL_SHMEM_H
#define WIDECOL_SHMEM_H

typedef struct SharedArea
{
	Size (*size)(void);
	void (*attach)(void); /* called with AddinShmemInitLock held */
} SharedArea;

/* Call from _PG_init. "areas" ends with NULL and must be static. */
extern void shared_areas_request(const SharedArea *const *areas);

#endif
