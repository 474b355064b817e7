/*
 * slice.h
 *	  Stretches of the key space.
 */
#ifndef WIDECOL_SLICE_H
#define WIDECOL_SLICE_H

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
} KeySlice;

#define WHOLE_RING ((KeySlice){.low = {"", 0, false}, .high = {"", 0, true}})

static inline bool
key_is_below_cut(const char *key, int length, const KeyCut *cut)
{
	int order = memcmp(key, cut->prefix, Min(length, cut->length));

	if (order != 0)
		return order < 0;
	return cut->after || length < cut->length;
}

static inline int
key_cut_compare(const KeyCut *a, const KeyCut *b)
{
	int order = memcmp(a->prefix, b->prefix, Min(a->length, b->length));

	if (order != 0)
		return order;
	if (a->length == b->length)
		return (int) a->after - (int) b->after;
	if (a->length < b->length)
		return a->after ? 1 : -1;
	return b->after ? -1 : 1;
}

#endif
