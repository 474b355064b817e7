/*
 * ring.h
 *	  A table's ring: its key, its ranges and their owners, as the metapage records them.
 */
#ifndef WIDECOL_RING_H
#define WIDECOL_RING_H

#include "storage/block.h"
#include "utils/relcache.h"

#include "format/key.h"
#include "format/slice.h"
#include "lsm/manifest.h"

#define MAX_RANGES 256
#define RANGE_BOUND_BYTES 16

typedef struct RingRange
{
	/* The range holds the keys from this prefix up to the next range's. */
	char bound[RANGE_BOUND_BYTES];
	uint16 bound_length;
	uint16 owner;
	BlockNumber manifest_block;
} RingRange;

typedef struct Ring
{
	uint64 file_id; /* random, since TRUNCATE can reuse a file; 0 if the ring is not stored yet */
	KeyLayout layout;
	uint32 nranges;
	RingRange ranges[FLEXIBLE_ARRAY_MEMBER];
} Ring;

/* A ring of equal ranges, dealt to the workers in turn. It is not stored. */
extern Ring *ring_plan(const KeyLayout *layout, int nranges);

/* NULL if nothing was ever written to the table. */
extern Ring *ring_read(Relation relation);

/* Stores a planned ring in an empty file, unless another backend has just stored one. */
extern void ring_store(Relation relation, const Ring *plan);

static inline bool
ring_is_stored(const Ring *ring)
{
	return ring->file_id != 0;
}

/* The range of a key, which must be at least a token long. */
extern int ring_find_key(const Ring *ring, const char *key, int length);
extern int ring_find_token(const Ring *ring, int64 token);

/* The first and last range that a slice touches. */
extern void ring_find_slice(const Ring *ring, const KeySlice *slice, int *first, int *last);

extern int64 ring_first_token(const Ring *ring, int range);
extern int64 ring_last_token(const Ring *ring, int range);

/* The recorded owner or, if there are now too few workers for that, the one that stands in. */
extern int ring_owner(const Ring *ring, int range);
extern int ring_owner_among(const Ring *ring, int range, int nworkers);

/* Describes one range's LSM tree. The result borrows from "ring". */
extern Tree ring_tree(Relation relation, const Ring *ring, int range);

/* The manifest of a ring that is not stored is empty. */
extern void ring_read_manifest(Relation relation, const Ring *ring, int range, Manifest *manifest);

#endif
