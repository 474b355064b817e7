/*
 * deletion.h
 *	  A range tombstone: one record that deletes the rows of a slice of a partition.
 *
 * It covers the entries in its slice whose generation is below its own. That is all that the slice
 * held when it was written, and rows that are inserted later begin at its generation. So it hides
 * exactly the rows that its writer saw, however they are later frozen or moved.
 */
#ifndef WIDECOL_DELETION_H
#define WIDECOL_DELETION_H

#include "format/entry.h"

/* Stored as it is, with a checksum in its last bytes. */
typedef struct Deletion
{
	uint32 size;
	TransactionId xid; /* invalid once frozen */
	CommandId cid;
	uint16 low_length;
	uint16 high_length;
	uint64 generation;
	uint64 rows;
	uint64 newest_segment; /* no later log segment holds an entry that it covers */
	bool low_after;
	bool high_after;
	char bounds[FLEXIBLE_ARRAY_MEMBER];
} Deletion;

/* In the order of their slices' low ends. */
typedef struct DeletionList
{
	int count;
	int capacity;
	const Deletion **items;
} DeletionList;

/* Allocates one for a slice, with its other fields zero. */
extern Deletion *deletion_create(const KeySlice *slice);

/* Appends the stored form. */
extern void deletion_write(StringInfo out, const Deletion *deletion);

/* The record that these aligned bytes begin with, or NULL if it is malformed. */
extern const Deletion *deletion_read(const char *bytes, size_t size);

static inline KeySlice
deletion_slice(const Deletion *deletion)
{
	return (KeySlice) {
		{deletion->bounds, deletion->low_length, deletion->low_after},
		{deletion->bounds + deletion->low_length, deletion->high_length, deletion->high_after}};
}

/* The list borrows the record, and grows in CurrentMemoryContext. */
extern void deletion_list_add(DeletionList *list, const Deletion *deletion);

/* Steps through those that overlap a slice. Set *next to 0 to begin. NULL at the end. */
extern const Deletion *deletion_list_next(const DeletionList *list, const KeySlice *slice,
										  int *next);

/* Likewise for those that cover an entry. */
extern const Deletion *deletion_list_next_covering(const DeletionList *list,
												   const Position *position, int *next);

/* The least generation that none of them covers, anywhere in a slice. */
extern uint64 deletion_list_generation(const DeletionList *list, const KeySlice *slice);

#endif
