/*
 * state.h
 *	  An open secondary index: works out a row's entry, and reads and appends entries.
 */
#ifndef WIDECOL_INDEX_STATE_H
#define WIDECOL_INDEX_STATE_H

#include "nodes/execnodes.h"
#include "utils/memutils.h"

#include "lsm/reader.h"
#include "table/table.h"

typedef struct IndexState
{
	Relation table;
	WideTable storage; /* the index's own ring, as the write path wants it */
	IndexInfo *info;
	Reader reader; /* of the index's entries */

	/* The index's columns for the row that was last evaluated. */
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];

	/* For what lasts one row. The caller resets it. */
	MemoryContext row_context;

	/* Private. */
	MemoryContext context;
	EState *estate;
	ExprState *predicate;
	TupleTableSlot *row_slot;
	TupleTableSlot *entry_slot;
} IndexState;

/* It lives under CurrentMemoryContext, and holds nothing else: closing it is optional. */
extern IndexState *index_state_open(Relation table, Relation index);
extern void index_state_close(IndexState *state);

/* Whether anything was ever written to the index, even since it was opened. */
extern bool index_state_find_ring(IndexState *state);
extern void index_state_store_ring(IndexState *state);

/* Sets "values" and "nulls". False if a partial index leaves the row out. */
extern bool index_state_evaluate(IndexState *state, TupleTableSlot *row);

/* The same for a stored version. False also if it is gone. */
extern bool index_state_evaluate_version(IndexState *state, const Position *version);

/* Builds the entry for these values and a row, with copies of them, in CurrentMemoryContext. */
extern Entry index_entry_create(IndexState *state, const Datum *values, const bool *nulls,
								const Position *row);

/* Whether an entry is the one for the values last evaluated. */
extern bool index_entry_is_current(IndexState *state, const Position *entry, const Position *row);

/* The row that an entry names, given the value of its last column. */
extern Position *index_entry_row(Datum last_column);

/* How much of an entry's position its token and index columns take. */
extern int index_entry_key_length(const IndexState *state, const Position *entry,
								  Datum last_column);

/* The reader's current entry's. */
extern Datum index_reader_last_column(const IndexState *state, const Reader *reader);

extern void index_append(IndexState *state, const Entry *entries, int count);

/* Builds the entry, and leaves it in a pending batch. */
extern void index_append_later(IndexState *state, const Datum *values, const bool *nulls,
							   const Position *row);

#endif
