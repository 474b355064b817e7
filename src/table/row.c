/*
 * row.c
 *	  Turns slots into entries and entries into slots.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/htup_details.h"
#include "access/xact.h"
#include "utils/datum.h"

#include "base/compat.h"
#include "format/chunk.h"
#include "table/handle.h"
#include "table/key_types.h"
#include "table/row.h"

/* Log batches and row groups are built in memory, where one allocation is under a gigabyte. */
#define MAX_ROW_BYTES ((size_t) 256 * 1024 * 1024)

/* A table with no key gives so many rows one token before it moves on. */
#define ROWS_PER_TOKEN 1024

typedef struct RowSlot
{
	VirtualTupleTableSlot base;
	TransactionId writer; /* invalid if the row is not from the table */
} RowSlot;

static TupleTableSlotOps slot_ops;

static Datum
get_system_attribute(TupleTableSlot *slot, int attnum, bool *isnull)
{
	TransactionId writer = ((RowSlot *) slot)->writer;

	if (attnum != MinTransactionIdAttributeNumber || !TransactionIdIsValid(writer))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("this system column is not supported for widecol tables"),
						errhint("Only tableoid and ctid are.")));
	*isnull = false;
	return TransactionIdGetDatum(writer);
}

static bool
was_written_by_us(TupleTableSlot *slot)
{
	bool isnull;

	return TransactionIdIsCurrentTransactionId(DatumGetTransactionId(
		get_system_attribute(slot, MinTransactionIdAttributeNumber, &isnull)));
}

static void
copy_slot(TupleTableSlot *target, TupleTableSlot *source)
{
	TTSOpsVirtual.copyslot(target, source);
	((RowSlot *) target)->writer =
		source->tts_ops == &slot_ops ? ((RowSlot *) source)->writer : InvalidTransactionId;
}

/* Triggers and ANALYZE look at a tuple's ctid. */
static HeapTuple
copy_heap_tuple(TupleTableSlot *slot)
{
	HeapTuple tuple = TTSOpsVirtual.copy_heap_tuple(slot);

	tuple->t_self = slot->tts_tid;
	tuple->t_tableOid = slot->tts_tableOid;
	HeapTupleHeaderSetXmin(tuple->t_data, ((RowSlot *) slot)->writer);
	return tuple;
}

const TupleTableSlotOps *
row_slot_ops(void)
{
	if (slot_ops.base_slot_size == 0)
	{
		slot_ops = TTSOpsVirtual;
		slot_ops.base_slot_size = sizeof(RowSlot);
		slot_ops.getsysattr = get_system_attribute;
		slot_ops.copyslot = copy_slot;
		slot_ops.copy_heap_tuple = copy_heap_tuple;
		compat_set_is_current_xact_tuple(&slot_ops, was_written_by_us);
	}
	return &slot_ops;
}

static inline void
set_writer(TupleTableSlot *slot, TransactionId xid)
{
	if (slot->tts_ops == &slot_ops)
		((RowSlot *) slot)->writer = TransactionIdIsValid(xid) ? xid : FrozenTransactionId;
}

void
row_slot_set_written(TupleTableSlot *slot, const WideTable *table, const Entry *entry)
{
	Relation relation = table->relation;

	handle_assign(relation, entry->position,
				  handle_use_for_write(table->needs_handles ? HANDLES_PRIVATE : HANDLES_NONE),
				  &slot->tts_tid);
	slot->tts_tableOid = RelationGetRelid(relation);
	set_writer(slot, entry->xid);
}

void
row_store(TupleTableSlot *slot, Relation relation, const EntryBlock *block, int row,
		  const ColumnSet *columns)
{
	if (TTS_SHOULDFREE(slot))
		ExecClearTuple(slot);
	for (int i = 0; i < columns->count; i++)
	{
		int attnum = columns->attnums[i];

		slot->tts_values[attnum - 1] =
			row_value(slot->tts_tupleDescriptor, block, row, attnum, &slot->tts_isnull[attnum - 1]);
	}
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_nvalid = slot->tts_tupleDescriptor->natts;
	slot->tts_tableOid = RelationGetRelid(relation);
	set_writer(slot, (TransactionId) block_hidden(block, HIDDEN_XID, row));
}

Entry
row_copy_key(const WideTable *table, EntryBlock *block, int row)
{
	const KeyLayout *layout = &table->ring->layout;
	TupleDesc descriptor = RelationGetDescr(table->relation);
	Entry key = {.position = position_copy(block_position(block, row)),
				 .natts = descriptor->natts,
				 .types = table->types,
				 .values = palloc0(descriptor->natts * sizeof(Datum)),
				 .nulls = memset(palloc(descriptor->natts), true, descriptor->natts)};

	for (int i = 0; i < layout->ncolumns; i++)
	{
		int at = layout->columns[i].attnum - 1;
		const Vector *vector = &block->vectors[HIDDEN_COLUMNS + at];
		Form_pg_attribute attribute = TupleDescAttr(descriptor, at);

		key.nulls[at] = vector->nulls[row];
		if (!key.nulls[at])
			key.values[at] = datumCopy(vector->values[row], attribute->attbyval, attribute->attlen);
	}
	return key;
}

Position *
position_of_key(const KeyLayout *layout, Datum *values, const bool *nulls)
{
	PositionBuilder builder;

	for (int i = 0; i < layout->ncolumns; i++)
		if (!nulls[i] && key_kind_is_varlena(layout->columns[i].kind))
			values[i] = PointerGetDatum(PG_DETOAST_DATUM_PACKED(values[i]));
	position_builder_init(&builder, layout);
	return position_build(&builder, values, nulls, 0);
}

Position *
row_key_position(const WideTable *table, TupleTableSlot *slot)
{
	const KeyLayout *layout = &table->ring->layout;
	Datum values[MAX_KEY_COLUMNS];
	bool nulls[MAX_KEY_COLUMNS];

	for (int i = 0; i < layout->ncolumns; i++)
		values[i] = slot_getattr(slot, layout->columns[i].attnum, &nulls[i]);
	return position_of_key(layout, values, nulls);
}

/* Whole, uncompressed, and with the short header where a heap tuple would have it. */
static Datum
storable_varlena(Form_pg_attribute attribute, Datum datum)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);
	char *packed;

	if (VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value))
		value = detoast_attr(value);
	if (attribute->attstorage == TYPSTORAGE_PLAIN || !VARATT_CAN_MAKE_SHORT(value))
		return PointerGetDatum(value);

	packed = palloc(VARATT_CONVERTED_SHORT_SIZE(value));
	SET_VARSIZE_SHORT(packed, VARATT_CONVERTED_SHORT_SIZE(value));
	memcpy(VARDATA_SHORT(packed), VARDATA(value), VARSIZE(value) - VARHDRSZ);
	return PointerGetDatum(packed);
}

static Datum
storable_value(Form_pg_attribute attribute, Datum datum, bool copy)
{
	Datum stored;

	if (attribute->attbyval)
		return storable_by_value(datum, attribute->attlen);
	stored = attribute->attlen == -1 ? storable_varlena(attribute, datum) : datum;
	return copy && stored == datum ? datumCopy(datum, false, attribute->attlen) : stored;
}

static void
take_values(const RowConverter *converter, TupleTableSlot *slot, Entry *entry)
{
	Relation relation = converter->table->relation;
	TupleDesc descriptor = converter->descriptor;
	size_t size = 0;

	slot_getallattrs(slot);
	for (int i = 0; i < entry->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, i);

		entry->nulls[i] = slot->tts_isnull[i] || attribute->attisdropped;
		entry->values[i] = entry->nulls[i] ? 0
										   : storable_value(attribute, slot->tts_values[i],
															converter->copy_values);
		if (!entry->nulls[i] && attribute->attlen == -1)
			size += VARSIZE_ANY(DatumGetPointer(entry->values[i]));
		if (size > MAX_ROW_BYTES)
			ereport(ERROR,
					(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					 errmsg("row is too big for widecol table \"%s\": maximum size is %zu MB",
							RelationGetRelationName(relation), MAX_ROW_BYTES / 1024 / 1024),
					 errhint("Split the value over several rows.")));
	}
}

static Position *
position_of_row(WideTable *table, PositionBuilder *builder, const Entry *entry)
{
	const KeyLayout *layout = &table->ring->layout;
	Datum values[MAX_KEY_COLUMNS];
	bool nulls[MAX_KEY_COLUMNS];

	for (int i = 0; i < layout->ncolumns; i++)
	{
		values[i] = entry->values[layout->columns[i].attnum - 1];
		nulls[i] = entry->nulls[layout->columns[i].attnum - 1];
	}

	/* Stepping by the golden ratio spreads the tokens evenly however many there are. */
	return position_build(builder, values, nulls,
						  (int64) (table->rows_dealt++ / ROWS_PER_TOKEN * HASH_MULTIPLIER));
}

void
row_converter_init(RowConverter *converter, WideTable *table, TupleDesc descriptor,
				   bool copy_values)
{
	converter->table = table;
	converter->descriptor = descriptor;
	converter->copy_values = copy_values;
	position_builder_init(&converter->positions, &table->ring->layout);
}

void
row_convert(RowConverter *converter, TupleTableSlot *slot, TransactionId xid, CommandId cid,
			Entry *entry)
{
	WideTable *table = converter->table;
	int natts = converter->descriptor->natts;
	Datum *values = palloc(natts * (sizeof(Datum) + sizeof(bool)));

	*entry = (Entry) {.kind = ENTRY_INSERT,
					  .xid = xid,
					  .cid = cid,
					  .natts = natts,
					  .types = table->types,
					  .values = values,
					  .nulls = (bool *) (values + natts)};
	take_values(converter, slot, entry);
	entry->position = position_of_row(table, &converter->positions, entry);
}

Entry *
row_entries_create(WideTable *table, TupleTableSlot **slots, int count, TransactionId xid,
				   CommandId cid)
{
	Entry *entries = palloc(count * sizeof(Entry));
	RowConverter converter;

	row_converter_init(&converter, table, RelationGetDescr(table->relation), false);
	for (int i = 0; i < count; i++)
		row_convert(&converter, slots[i], xid, cid, &entries[i]);
	return entries;
}
