/*
 * bitpack.c
 *	  Stores integers as offsets from a base, in a fixed number of bits each.
 */
#include "postgres.h"

#include "format/bitpack.h"

/* Eight values take a whole number of bytes at any width, so they are unpacked together. */
#define GROUP_VALUES 8

static inline uint64
low_bits_mask(int width)
{
	return width == 64 ? PG_UINT64_MAX : (UINT64CONST(1) << width) - 1;
}

void
fill_words(uint64 *values, int count, uint64 value)
{
	for (int i = 0; i < count; i++)
		values[i] = value;
}

/* Stores whole words, so it may clobber 8 bytes past the packed values. */
static void
pack(char *packed, const uint64 *values, int count, uint64 base, int width)
{
	uint64 mask = low_bits_mask(width);
	uint64 pending = 0;
	int pending_bits = 0;

	if (width == 64)
	{
		for (int i = 0; i < count; i++)
		{
			pending = values[i] - base;
			memcpy(packed + i * sizeof(uint64), &pending, sizeof(uint64));
		}
		return;
	}

	for (int i = 0; i < count; i++)
	{
		pending |= ((values[i] - base) & mask) << pending_bits;
		pending_bits += width;
		memcpy(packed, &pending, sizeof(uint64));
		packed += pending_bits >> 3;
		pending >>= pending_bits & ~7;
		pending_bits &= 7;
	}
}

void
bitpack_encode(StringInfo out, const uint64 *values, int count, uint64 base, int width)
{
	int size = bitpack_size(count, width);

	write_signed_varint(out, base);
	write_byte(out, width);
	if (width > 0)
		pack(reserve_bytes(out, size + (int) sizeof(uint64)), values, count, base, width);
	out->len += size;
}

static pg_attribute_always_inline uint64
unpack_one(const char *packed, int index, int width)
{
	int bit = index * width;

	return (load_word(packed + (bit >> 3)) >> (bit & 7)) & low_bits_mask(width);
}

static pg_attribute_always_inline void
unpack_groups_inline(const char *packed, uint64 *values, int ngroups, uint64 base, int width)
{
	for (; ngroups > 0; ngroups--, packed += width, values += GROUP_VALUES)
	{
		values[0] = base + unpack_one(packed, 0, width);
		values[1] = base + unpack_one(packed, 1, width);
		values[2] = base + unpack_one(packed, 2, width);
		values[3] = base + unpack_one(packed, 3, width);
		values[4] = base + unpack_one(packed, 4, width);
		values[5] = base + unpack_one(packed, 5, width);
		values[6] = base + unpack_one(packed, 6, width);
		values[7] = base + unpack_one(packed, 7, width);
	}
}

#define UNPACK_WIDTH(width)                                                                        \
	case (width):                                                                                  \
		unpack_groups_inline(packed, values, ngroups, base, (width));                              \
		break

#define UNPACK_FOUR_WIDTHS(first)                                                                  \
	UNPACK_WIDTH(first);                                                                           \
	UNPACK_WIDTH((first) + 1);                                                                     \
	UNPACK_WIDTH((first) + 2);                                                                     \
	UNPACK_WIDTH((first) + 3)

/*
 * Each common width gets its own loop, in which the shifts and masks are constants. Loads whole
 * words, so 8 bytes past the last group must be readable.
 */
static void
unpack_groups(const char *packed, uint64 *values, int ngroups, uint64 base, int width)
{
	switch (width)
	{
		UNPACK_FOUR_WIDTHS(1);
		UNPACK_FOUR_WIDTHS(5);
		UNPACK_FOUR_WIDTHS(9);
		UNPACK_FOUR_WIDTHS(13);
		UNPACK_FOUR_WIDTHS(17);
		UNPACK_FOUR_WIDTHS(21);
		default:
			unpack_groups_inline(packed, values, ngroups, base, width);
	}
}

/* Those from "first" up to "end", which lie within a group and a word of "packed". */
static void
unpack_few(const char *packed, int size, uint64 *values, int first, int end, uint64 base, int width)
{
	/* Whole words are loaded, so near the end only a padded copy stays in bounds. */
	char padded[(GROUP_VALUES + 2) * sizeof(uint64)];

	if (end * width / 8 + (int) sizeof(uint64) > size)
		packed = memcpy(memset(padded, 0, sizeof(padded)), packed, Min(size, (int) sizeof(padded)));
	for (int i = first; i < end; i++)
		*values++ = base + unpack_one(packed, i, width);
}

/* "size" bytes are readable, which may be more than are packed. */
static void
unpack_excerpt(const char *packed, int size, uint64 *values, Excerpt wanted, uint64 base, int width)
{
	int offset = wanted.first / GROUP_VALUES * width;
	int skipped = wanted.first % GROUP_VALUES;
	int left = excerpt_length(wanted);
	int ngroups;
	int done;

	if (skipped > 0)
	{
		done = Min(left, GROUP_VALUES - skipped);
		unpack_few(packed + offset, size - offset, values, skipped, skipped + done, base, width);
		values += done;
		left -= done;
		offset += width;
	}

	ngroups = left / GROUP_VALUES;
	while (ngroups > 0 && offset + ngroups * width + (int) sizeof(uint64) > size)
		ngroups--;
	if (ngroups > 0)
		unpack_groups(packed + offset, values, ngroups, base, width);
	offset += ngroups * width;
	done = ngroups * GROUP_VALUES;
	if (done < left)
		unpack_few(packed + offset, size - offset, values + done, 0, left - done, base, width);
}

int
bitpack_decode(ChunkReader *reader, uint64 *values, Excerpt wanted)
{
	uint64 base;
	int width;
	int size;
	const char *packed;

	if (!read_signed_varint(reader, &base))
		return -1;
	width = read_byte(reader);
	if (width < 0 || (width > MAX_NARROW_WIDTH && width != 64))
		return -1;
	size = bitpack_size(wanted.count, width);
	packed = read_bytes(reader, size);
	if (packed == NULL)
		return -1;

	if (width == 0)
		fill_words(values, excerpt_length(wanted), base);
	else
		unpack_excerpt(packed, (int) (reader->end - packed), values, wanted, base, width);
	return width;
}
