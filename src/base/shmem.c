/*
 * shmem.c
 *	  Gives each module its area of shared memory.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"

#include "base/shmem.h"

static const SharedArea *const *requested;
static shmem_request_hook_type previous_request_hook;
static shmem_startup_hook_type previous_startup_hook;

static void
request_areas(void)
{
	if (previous_request_hook)
		previous_request_hook();
	for (int i = 0; requested[i] != NULL; i++)
		RequestAddinShmemSpace(requested[i]->size());
}

static void
attach_areas(void)
{
	if (previous_startup_hook)
		previous_startup_hook();
	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	for (int i = 0; requested[i] != NULL; i++)
		requested[i]->attach();
	LWLockRelease(AddinShmemInitLock);
}

void
shared_areas_request(const SharedArea *const *areas)
{
	requested = areas;
	previous_request_hook = shmem_request_hook;
	shmem_request_hook = request_areas;
	previous_startup_hook = shmem_startup_hook;
	shmem_startup_hook = attach_areas;
}
