/*
 * shares.c
 *	  Deals a slice out to the processes of a parallel scan.
 *
 * Shares are cut from the slice's own tokens, and so are even whatever bounds a client gives.
 */
#include "postgres.h"

#include "lsm/log_sweep.h"
#include "scan/shares.h"
#include "table/table.h"

/* Enough for the processes to finish together. Each costs a seek. */
#define SHARES 64

/* An entry of a memtable takes about as long to read as this many of a run. */
#define MEMTABLE_ENTRY_COST 30

/* Only a process that reads all of a range can take the short way through its log. */
static bool
is_best_shared_by_range(Relation relation, const Ring *ring, int nworkers)
{
	uint64 in_logs = 0;
	uint64 in_all = 0;

	if ((int) ring->nranges <= nworkers)
		return false;
	for (int range = 0; range < (int) ring->nranges; range++)
	{
		Manifest manifest;

		ring_read_manifest(relation, ring, range, &manifest);
		in_all += manifest_entries(&manifest);
		if (!log_sweep_suits(&manifest))
			continue;
		for (int i = 0; i < manifest.nsegments; i++)
			in_logs += manifest.segments[i].nentries;
	}
	return in_logs * MEMTABLE_ENTRY_COST > in_all;
}

void
share_dealer_reset(ShareDealer *dealer, Relation relation, int nworkers)
{
	const Ring *ring = wide_table_get(relation)->ring;

	pg_atomic_init_u32(&dealer->dealt, 0);
	dealer->nranges = is_best_shared_by_range(relation, ring, nworkers) ? ring->nranges : 0;
	for (int range = 0; range < (int) dealer->nranges; range++)
		dealer->first_tokens[range] = ring_first_token(ring, range);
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
	return (KeyCut) {memcpy(bytes, &stored, TOKEN_BYTES), TOKEN_BYTES, true};
}

/* Brought within the slice, which may leave the range's share empty. */
static KeyCut
cut_before_range(const ShareDealer *dealer, const KeySlice *whole, uint32 number, char *bytes)
{
	KeyCut cut = {bytes, TOKEN_BYTES, false};

	if (number == dealer->nranges)
		return whole->high;
	key_write_token(bytes, dealer->first_tokens[number]);
	if (key_cut_compare(&cut, &whole->low) < 0)
		return whole->low;
	return key_cut_compare(&cut, &whole->high) > 0 ? whole->high : cut;
}

bool
share_take(ShareDealer *dealer, const KeySlice *whole, Share *share)
{
	uint32 number = pg_atomic_fetch_add_u32(&dealer->dealt, 1);

	if (number >= (dealer->nranges > 0 ? dealer->nranges : SHARES))
		return false;
	if (dealer->nranges > 0)
		share->slice = (KeySlice) {cut_before_range(dealer, whole, number, share->low),
								   cut_before_range(dealer, whole, number + 1, share->high)};
	else
		share->slice = (KeySlice) {cut_before_share(whole, number, share->low),
								   cut_before_share(whole, number + 1, share->high)};
	return true;
}
