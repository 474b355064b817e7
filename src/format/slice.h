/*
 * slice.h
 *	  Stretches of the key space.
 */
#ifndef WIDECOL_SLICE_H
#define WIDECOL_SLICE_H

#include "port/pg_bswap.h"

/*
 * A point between keys: just before, or just after, all the keys that begin with a prefix.
 * With an empty prefix, that is one end of the ring.
 */
typedef struct KeyCut
{
	const char *prefix;
	int length;
	bool after;
} KeyCut;

/* The keys between two cuts. Empty if "low" is not below "high". */
typedef struct KeySlice
{
	KeyCut low;
	KeyCut high;

	/* If not 0, both prefixes begin with one whole partition key, token included, this long. */
	int partition_length;
	int key_length; /* likewise for one whole key */
} KeySlice;

#define WHOLE_RING ((KeySlice) {.low = {"", 0, false}, .high = {"", 0, true}})

/* As memcmp. The tokens mostly differ, and then no call is needed. */
static inline int
key_bytes_compare(const char *a, const char *b, int length)
{
	uint64 words[2];

	if (length >= (int) sizeof(uint64))
	{
		memcpy(&words[0], a, sizeof(uint64));
		memcpy(&words[1], b, sizeof(uint64));
		if (words[0] != words[1])
			return pg_ntoh64(words[0]) < pg_ntoh64(words[1]) ? -1 : 1;
	}
	return memcmp(a, b, length);
}

static inline bool
key_is_below_cut(const char *key, int length, const KeyCut *cut)
{
	int order = key_bytes_compare(key, cut->prefix, Min(length, cut->length));

	if (order != 0)
		return order < 0;
	return cut->after || length < cut->length;
}

static inline int
key_cut_compare(const KeyCut *a, const KeyCut *b)
{
	int order = key_bytes_compare(a->prefix, b->prefix, Min(a->length, b->length));

	if (order != 0)
		return order;
	if (a->length == b->length)
		return (int) a->after - (int) b->after;
	if (a->length < b->length)
		return a->after ? 1 : -1;
	return b->after ? -1 : 1;
}

#endif
