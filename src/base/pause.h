/*
 * pause.h
 *	  A short sleep that can be cancelled.
 */
#ifndef WIDECOL_PAUSE_H
#define WIDECOL_PAUSE_H

#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

/* Ends early if the process's latch is set. A negative time waits for the latch alone. */
static inline void
pause_for(long milliseconds)
{
	int events = WL_LATCH_SET | WL_EXIT_ON_PM_DEATH | (milliseconds >= 0 ? WL_TIMEOUT : 0);

	(void) WaitLatch(MyLatch, events, milliseconds, PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

#endif
