/*
 * log.h
 *	  Appends to a range's commit log.
 */
#ifndef WIDECOL_LOG_H
#define WIDECOL_LOG_H

#include "lsm/manifest.h"

/* A batch should be cut off once its entries' values are this large. */
#define BATCH_VALUE_BYTES ((size_t) 256 * 1024)

static inline bool
log_has_room(const Manifest *manifest)
{
	return manifest_sealed_segments(manifest) < MAX_SEGMENTS;
}

/* The size at which a segment is sealed now. */
extern uint64 log_segment_limit(void);

/*
 * Appends a batch, whole or not at all. The caller holds the append lock, and has read "manifest"
 * and found room since taking it. True if a segment was sealed.
 */
extern bool log_append(const Tree *tree, Manifest *manifest, const Entry *entries, int nentries);

/* Seals the open segment, if there is one. Takes the append lock. */
extern void log_seal(const Tree *tree);

#endif
