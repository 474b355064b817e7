/*
 * holder.h
 *	  Finds the row that has a key of a unique index.
 */
#ifndef WIDECOL_HOLDER_H
#define WIDECOL_HOLDER_H

#include "index/state.h"

typedef struct Holder
{
	Position *version;      /* NULL if the key is free */
	TransactionId wait_for; /* if valid, its outcome decides */
} Holder;

/*
 * Looks among the entries that share "key_length" bytes with this one, passing over those of the
 * row "except", which may be NULL. Leaves the state's values as the holder's. Allocates.
 */
extern Holder holder_find(IndexState *state, const Position *entry, int key_length,
						  const Position *except);

/* The same, for ON CONFLICT, which has values but no row yet. */
extern Holder holder_find_by_values(IndexState *state, const Datum *values, const bool *nulls);

/* The position of a row with an index's values, which must include all of the layout's columns. */
extern Position *position_of_index_values(const KeyLayout *layout, Relation index,
										  const Datum *values, const bool *nulls);

/* False if a NULL lets these values repeat. */
extern bool index_values_must_differ(const IndexState *state, const bool *nulls);

/* False only if the table stores no version that an entry could be for. */
extern bool index_entry_is_needed(IndexState *state, const Position *entry, const Position *row);

#endif
