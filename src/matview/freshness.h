/*
 * freshness.h
 *	  Keeps a view from the snapshots that are older than its rows.
 */
#ifndef WIDECOL_FRESHNESS_H
#define WIDECOL_FRESHNESS_H

#include "utils/relcache.h"
#include "utils/snapshot.h"

/* Call when CREATE or REFRESH has filled the view. */
extern void freshness_note_fill(Relation view, Relation base);

/* Raises a serialization failure if a maintained view would not equal its query in a snapshot. */
extern void freshness_check(Oid view_id, Snapshot snapshot);

#endif
