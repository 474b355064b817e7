/*
 * frame.h
 *	  Chooses the base and width at which to bit-pack integers, leaving outliers to be patched.
 */
#ifndef WIDECOL_FRAME_H
#define WIDECOL_FRAME_H

typedef struct Bounds
{
	int64 min;
	int64 max;
} Bounds;

/* Holds the values from "base" to "base + 2^width - 1". */
typedef struct Frame
{
	uint64 base;
	int width;
	int cost_bits; /* the estimated size of all the values, patches included */
} Frame;

static inline uint64
bounds_range(Bounds bounds)
{
	return (uint64) bounds.max - (uint64) bounds.min;
}

/* The frame that needs no patches. */
extern Frame frame_covering(Bounds bounds, int count);

/* The cheapest frame for "count" values within "bounds", judging by a sample of them. */
extern Frame frame_from_sample(Bounds bounds, int count, const uint64 *sample, int nsamples);

#endif
