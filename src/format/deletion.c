/*
 * deletion.c
 *	  Range tombstones, and lists of them.
 */
#include "postgres.h"

#include "format/deletion.h"
#include "format/piece.h"

static_assert(offsetof(Deletion, bounds) == 42, "Deletion is stored");

static size_t
size_for(int low_length, int high_length)
{
	return TYPEALIGN(8,
					 offsetof(Deletion, bounds) + low_length + high_length + PIECE_TRAILER_BYTES);
}

Deletion *
deletion_create(const KeySlice *slice)
{
	size_t size = size_for(slice->low.length, slice->high.length);
	Deletion *deletion = palloc0(size);

	deletion->size = size;
	deletion->low_length = slice->low.length;
	deletion->high_length = slice->high.length;
	deletion->low_after = slice->low.after;
	deletion->high_after = slice->high.after;
	memcpy(deletion->bounds, slice->low.prefix, slice->low.length);
	memcpy(deletion->bounds + slice->low.length, slice->high.prefix, slice->high.length);
	return deletion;
}

void
deletion_write(StringInfo out, const Deletion *deletion)
{
	int start = out->len;

	appendBinaryStringInfo(out, (const char *) deletion,
						   (int) deletion->size - PIECE_TRAILER_BYTES);
	piece_seal(out, start);
}

const Deletion *
deletion_read(const char *bytes, size_t size)
{
	const Deletion *deletion = (const Deletion *) bytes;

	if (size < sizeof(Deletion) || deletion->size > size ||
		deletion->size != size_for(deletion->low_length, deletion->high_length) ||
		!piece_is_intact(bytes, deletion->size))
		return NULL;
	return deletion;
}

static int
count_beginning_below(const DeletionList *list, const KeyCut *cut)
{
	int least = 0;
	int most = list->count;

	while (least < most)
	{
		int middle = (least + most) / 2;
		KeyCut low = deletion_slice(list->items[middle]).low;

		if (key_cut_compare(&low, cut) < 0)
			least = middle + 1;
		else
			most = middle;
	}
	return least;
}

void
deletion_list_add(DeletionList *list, const Deletion *deletion)
{
	KeyCut low = deletion_slice(deletion).low;
	int at = count_beginning_below(list, &low);

	if (list->count == list->capacity)
	{
		int capacity = Max(2 * list->capacity, 8);
		size_t size = capacity * sizeof(Deletion *);

		list->items = list->items ? repalloc(list->items, size) : palloc(size);
		list->capacity = capacity;
	}
	memmove(list->items + at + 1, list->items + at, (list->count - at) * sizeof(Deletion *));
	list->items[at] = deletion;
	list->count++;
}

const Deletion *
deletion_list_next(const DeletionList *list, const KeySlice *slice, int *next)
{
	/* None reaches from one token into another. */
	if (*next == 0)
		*next = count_beginning_below(
			list, &(KeyCut) {slice->low.prefix, Min(slice->low.length, TOKEN_BYTES), false});

	while (*next < list->count)
	{
		const Deletion *deletion = list->items[(*next)++];
		KeySlice deleted = deletion_slice(deletion);

		if (key_cut_compare(&deleted.low, &slice->high) >= 0)
			break;
		if (key_cut_compare(&deleted.high, &slice->low) > 0)
			return deletion;
	}
	return NULL;
}

const Deletion *
deletion_list_next_covering(const DeletionList *list, const Position *position, int *next)
{
	KeySlice slice = position_slice(position, position->length);
	const Deletion *deletion;

	do
		deletion = deletion_list_next(list, &slice, next);
	while (deletion != NULL && deletion->generation <= position_generation(position));
	return deletion;
}

uint64
deletion_list_generation(const DeletionList *list, const KeySlice *slice)
{
	const Deletion *deletion;
	uint64 generation = 0;
	int next = 0;

	while ((deletion = deletion_list_next(list, slice, &next)) != NULL)
		generation = Max(generation, deletion->generation);
	return generation;
}
