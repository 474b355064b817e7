/*
 * purge.h
 *	  Drops the entries whose versions the table no longer stores.
 */
#ifndef WIDECOL_PURGE_H
#define WIDECOL_PURGE_H

#include "utils/relcache.h"

/* Flushes the index, and leaves each range one run. Compact the table first. */
extern void secondary_purge(Relation table, Relation index);

#endif
