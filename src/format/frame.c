/*
 * frame.c
 *	  Chooses the base and width at which to bit-pack integers, leaving outliers to be patched.
 *
 * The sample is sorted into bands by the bit length of each value's distance from a middle value.
 * A frame grows outwards one band at a time, and the cheapest step wins.
 */
#include "postgres.h"

#include "format/bitpack.h"
#include "format/frame.h"

/* The headers of a list of patches. */
#define PATCH_LIST_BITS 96

/* Charged to each patch on top of its information: packing it is imperfect, applying it slow. */
#define PATCH_EXTRA_BITS 5

/* Two bands, below and above the middle, for each bit length from 0 to 64. */
#define NUM_BANDS (2 * 65)

static inline int64
median_of_three(int64 a, int64 b, int64 c)
{
	int64 low = Min(a, b);
	int64 high = Max(a, b);

	high = Min(high, c);
	return Max(low, high);
}

/* Close enough to the median: it only has to lie among the bulk of the values. */
static int64
middle_value(const uint64 *sample, int nsamples)
{
	int64 medians[3];

	for (int i = 0; i < 3; i++)
		medians[i] = median_of_three((int64) sample[(nsamples * (3 * i)) / 9],
									 (int64) sample[(nsamples * (3 * i + 1)) / 9],
									 (int64) sample[(nsamples * (3 * i + 2)) / 9]);
	return median_of_three(medians[0], medians[1], medians[2]);
}

/*
 * A frame is usually wider than the sampled values from "low" to "high". The spare room goes to
 * both sides, for the values that the sample missed, but is not wasted outside the bounds.
 */
static uint64
centered_base(Bounds bounds, uint64 low, uint64 high, int width)
{
	uint64 spare = (UINT64CONST(1) << width) - 1 - (high - low);
	uint64 above = Min(spare / 2, (uint64) bounds.max - high);

	return low - Min(spare - above, low - (uint64) bounds.min);
}

Frame
frame_covering(Bounds bounds, int count)
{
	int width = bitpack_width(bounds_range(bounds));

	return (Frame) {.base = (uint64) bounds.min, .width = width, .cost_bits = count * width};
}

Frame
frame_from_sample(Bounds bounds, int count, const uint64 *sample, int nsamples)
{
	Frame best = frame_covering(bounds, count);
	int covering_width = best.width;
	int64 middle = middle_value(sample, nsamples);
	uint16 band_count[NUM_BANDS] = {0};
	uint64 band_reach[NUM_BANDS] = {0};
	uint64 reach[2] = {0, 0};
	int outliers = nsamples;
	int outlier_bits = 0;

	for (int i = 0; i < nsamples; i++)
	{
		uint64 above = (int64) sample[i] > middle;
		uint64 distance = (((uint64) middle - sample[i]) ^ (0 - above)) + above;
		int length = bit_length(distance);
		int band = 2 * length + (int) above;

		band_count[band]++;
		band_reach[band] = Max(band_reach[band], distance);
		outlier_bits += length;
	}

	for (int band = 0; outliers > 0; band++)
	{
		int width;
		int patch_bits;
		int cost_bits;

		if (band_count[band] == 0)
			continue;
		reach[band % 2] = band_reach[band];
		outliers -= band_count[band];
		outlier_bits -= band_count[band] * (band / 2);
		width = bitpack_width(reach[0] + reach[1]);
		if (width >= covering_width)
			break;
		if (outliers > nsamples / 2)
			continue;

		/* A patch is a position, and the bits of its value above the frame's width. */
		patch_bits = outliers * (bit_length(nsamples / Max(outliers, 1)) + PATCH_EXTRA_BITS) +
					 Max(outlier_bits - outliers * width, 0);
		cost_bits = count * width + patch_bits * count / nsamples + PATCH_LIST_BITS;
		if (cost_bits < best.cost_bits)
		{
			best.base = centered_base(bounds, (uint64) middle - reach[0],
									  (uint64) middle + reach[1], width);
			best.width = width;
			best.cost_bits = cost_bits;
		}
	}
	return best;
}
