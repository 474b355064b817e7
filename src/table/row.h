/*
 * row.h
 *	  Turns slots into entries and entries into slots.
 */
#ifndef WIDECOL_ROW_H
#define WIDECOL_ROW_H

#include "access/htup_details.h"
#include "executor/tuptable.h"

#include "format/block.h"
#include "table/table.h"

/* A virtual slot that also knows who wrote its row, which foreign keys and ON CONFLICT ask. */
extern const TupleTableSlotOps *row_slot_ops(void);

/* Tells a slot where its row went. */
extern void row_slot_set_written(TupleTableSlot *slot, const WideTable *table, const Entry *entry);

/* Functions leave the unused bits of a Datum as they please. Heap extends the sign, as here. */
static inline Datum
storable_by_value(Datum datum, int length)
{
	int unused_bits = 8 * ((int) sizeof(Datum) - length);

	return (Datum) ((int64) (datum << unused_bits) >> unused_bits);
}

/* A decoded column's value, or its default if the row was written without it. */
static inline Datum
row_value(TupleDesc descriptor, const EntryBlock *block, int row, int attnum, bool *isnull)
{
	const Vector *vector;

	if (unlikely(attnum > block_entry_natts(block, row)))
		return getmissingattr(descriptor, attnum, isnull);
	vector = &block->vectors[COLUMN_OF_ATTNUM(attnum)];
	*isnull = vector->nulls[row];
	return vector->values[row];
}

/* Sets these columns of a slot and leaves the others. The values borrow from the block. */
extern void row_store(TupleTableSlot *slot, Relation relation, const EntryBlock *block, int row,
					  const ColumnSet *columns);

/* Allocates an entry with the position and key columns of a stored one, and NULL in the others. */
extern Entry row_copy_key(const WideTable *table, EntryBlock *block, int row);

/* Allocates the position of a first version. values[i] is of the layout's i'th column. */
extern Position *position_of_key(const KeyLayout *layout, Datum *values, const bool *nulls);

/* The same for a row of a table that has a key. */
extern Position *row_key_position(const WideTable *table, TupleTableSlot *slot);

typedef struct RowConverter
{
	WideTable *table;
	TupleDesc descriptor;
	bool copy_values; /* or else borrow them from the slots, which must then stay as they are */
	PositionBuilder positions;
} RowConverter;

/* A converter and the inserts that it builds are in CurrentMemoryContext. */
extern void row_converter_init(RowConverter *converter, WideTable *table, TupleDesc descriptor,
							   bool copy_values);
extern void row_convert(RowConverter *converter, TupleTableSlot *slot, TransactionId xid,
						CommandId cid, Entry *entry);

/* The same for several slots, whose values it borrows. */
extern Entry *row_entries_create(WideTable *table, TupleTableSlot **slots, int count,
								 TransactionId xid, CommandId cid);

#endif
