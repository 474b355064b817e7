/*
 * idle.h
 *	  Has the memtables flushed that are no longer being written.
 */
#ifndef WIDECOL_IDLE_H
#define WIDECOL_IDLE_H

#include "datatype/timestamp.h"

/* Returns the milliseconds until it should be called again, or -1 for never. */
extern long idle_tend(TimestampTz now);

#endif
