/*
 * shares.h
 *	  Deals a slice out to the processes of a parallel scan, a stretch of tokens at a time.
 */
#ifndef WIDECOL_SHARES_H
#define WIDECOL_SHARES_H

#include "port/atomics.h"

#include "format/key.h"
#include "format/slice.h"

/* In the query's shared memory. */
typedef struct ShareDealer
{
	pg_atomic_uint32 dealt;
} ShareDealer;

/* What one process was last dealt. */
typedef struct Share
{
	KeySlice slice;
	char low[TOKEN_BYTES];
	char high[TOKEN_BYTES];
} Share;

extern void share_dealer_reset(ShareDealer *dealer);

/* Takes a part of "whole" that no process has taken, and borrows from it. False if none is left. */
extern bool share_take(ShareDealer *dealer, const KeySlice *whole, Share *share);

#endif
