/*
 * row.h
 *	  Turns slots into entries and entries into slots.
 */
#ifndef WIDECOL_ROW_H
#define WIDECOL_ROW_H

#include "executor/tuptable.h"

#include "format/block.h"
#include "table/table.h"

/* A virtual slot that also knows who wrote its row, which foreign keys and ON CONFLICT ask. */
extern const TupleTableSlotOps *row_slot_ops(void);

/* Tells a slot where its row went. */
extern void row_slot_set_written(TupleTableSlot *slot, Relation relation, const Entry *entry);

/* Sets these columns of a slot and leaves the others. The values borrow from the block. */
extern void row_store(TupleTableSlot *slot, Relation relation, const EntryBlock *block, int row,
					  const ColumnSet *columns);

typedef struct RowConverter
{
	WideTable *table;
	bool copy_values; /* or else borrow them from the slots, which must then stay as they are */
	PositionBuilder positions;
} RowConverter;

/* A converter and the inserts that it builds are in CurrentMemoryContext. */
extern void row_converter_init(RowConverter *converter, WideTable *table, bool copy_values);
extern Entry row_convert(RowConverter *converter, TupleTableSlot *slot, TransactionId xid,
						 CommandId cid);

/* The same for several slots, whose values it borrows. */
extern Entry *row_entries_create(WideTable *table, TupleTableSlot **slots, int count,
								 TransactionId xid, CommandId cid);

#endif
