/*
 * pace.c
 *	  Slows a compaction while other processes want the processor.
 *
 * A worker that is often preempted is in the way of queries. A lower priority would do as much,
 * but could not be taken back for a flush, or when the runs pile up.
 */
#include "postgres.h"

#include <sys/resource.h>

#include "base/pause.h"
#include "lsm/compaction.h"
#include "worker/pace.h"

/* The kernel's own threads preempt now and then, even on an idle machine. */
#define PREEMPTIONS_PER_STRETCH 3
#define STRETCH_MS 4

#define REST_PER_WORK 12
#define LONGEST_REST_MS 100

static long
milliseconds_between(struct timeval start, struct timeval end)
{
	return (end.tv_sec - start.tv_sec) * 1000 + (end.tv_usec - start.tv_usec) / 1000;
}

void
pace_compaction(const Tree *tree)
{
	static struct rusage start;
	struct rusage now;
	long worked_ms;

	getrusage(RUSAGE_SELF, &now);
	worked_ms = milliseconds_between(start.ru_utime, now.ru_utime) +
				milliseconds_between(start.ru_stime, now.ru_stime);
	if (worked_ms < STRETCH_MS)
		return;

	if ((now.ru_nivcsw - start.ru_nivcsw) * STRETCH_MS >= PREEMPTIONS_PER_STRETCH * worked_ms &&
		!compaction_is_urgent(tree))
		pause_for(Min(worked_ms * REST_PER_WORK, LONGEST_REST_MS));
	start = now;
}
