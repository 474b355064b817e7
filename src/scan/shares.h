/*
 * shares.h
 *	  Deals a slice out to the processes of a parallel scan, a stretch of tokens at a time.
 */
#ifndef WIDECOL_SHARES_H
#define WIDECOL_SHARES_H

#include "port/atomics.h"

#include "ring/ring.h"

/* In the query's shared memory. */
typedef struct ShareDealer
{
	pg_atomic_uint32 dealt;

	/* If not 0, each share is one of so many ranges, which begin at these tokens. */
	uint32 nranges;
	int64 first_tokens[MAX_RANGES];
} ShareDealer;

/* What one process was last dealt. */
typedef struct Share
{
	KeySlice slice;
	char low[TOKEN_BYTES];
	char high[TOKEN_BYTES];
} Share;

extern void share_dealer_reset(ShareDealer *dealer, Relation relation, int nworkers);

/* Takes a part of "whole" that no process has taken, and borrows from it. False if none is left. */
extern bool share_take(ShareDealer *dealer, const KeySlice *whole, Share *share);

#endif
