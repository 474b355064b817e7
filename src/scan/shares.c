/*
 * shares.c
 *	  Deals a slice out to the processes of a parallel scan.
 *
 * Shares are cut from the slice's own tokens, and so are even whatever bounds a client gives.
 */
#include "postgres.h"

#include "scan/shares.h"

/* Enough for the processes to finish together. Each costs a seek. */
#define SHARES 64

void
share_dealer_reset(ShareDealer *dealer)
{
	pg_atomic_init_u32(&dealer->dealt, 0);
}

/* Tokens as they are stored, which order as unsigned numbers. */
static uint64
token_at(const KeyCut *cut, uint64 end_of_ring)
{
	uint64 stored;

	if (cut->length < TOKEN_BYTES)
		return end_of_ring;
	memcpy(&stored, cut->prefix, TOKEN_BYTES);
	return pg_ntoh64(stored);
}

/* Every share but the first begins after a token, and so lies within the slice. */
static KeyCut
cut_before_share(const KeySlice *whole, uint32 number, char *bytes)
{
	uint64 first = token_at(&whole->low, 0);
	uint64 width = (token_at(&whole->high, PG_UINT64_MAX) - first) / SHARES;
	uint64 stored = pg_hton64(first + number * width);

	if (number == 0 || (width == 0 && number < SHARES))
		return whole->low;
	if (number == SHARES)
		return whole->high;
	return (KeyCut){memcpy(bytes, &stored, TOKEN_BYTES), TOKEN_BYTES, true};
}

bool
share_take(ShareDealer *dealer, const KeySlice *whole, Share *share)
{
	uint32 number = pg_atomic_fetch_add_u32(&dealer->dealt, 1);

	if (number >= SHARES)
		return false;
	share->slice = (KeySlice){.low = cut_before_share(whole, number, share->low),
							  .high = cut_before_share(whole, number + 1, share->high)};
	return true;
}
