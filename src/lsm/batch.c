/*
 * batch.c
 *	  What a log segment is made of.
 */
#include "postgres.h"

#include "format/block_builder.h"
#include "lsm/batch.h"
#include "lsm/fetch.h"

void
batch_encode(const Tree *tree, const Entry *entries, int nentries, StringInfo out)
{
	BlockBuilder builder;
	int start = out->len;
	uint32 size = 0;

	block_builder_init(&builder, BLOCK_FOR_LOG, tree->layout, entries[0].types, entries[0].natts,
					   nentries);
	block_builder_add_batch(&builder, entries, nentries);

	appendBinaryStringInfo(out, (const char *) &size, sizeof(size));
	size = block_builder_encode(&builder, ENCODE_FAST, out);
	memcpy(out->data + start, &size, sizeof(size));
}

bool
batch_fetch(const Tree *tree, const Stream *log, uint64 *offset, StoredBatch *batch)
{
	uint32 size;

	if (!fetch_bytes(tree, log, (PieceRef) {*offset, sizeof(size)}, (char *) &size))
		return false;
	batch->place = (PieceRef) {*offset + sizeof(size), size};
	batch->bytes = fetch_piece(tree, log, batch->place, CurrentMemoryContext);
	if (batch->bytes != NULL)
		*offset += sizeof(size) + size;
	return batch->bytes != NULL;
}

[[noreturn]] static void
report_undecodable(const Tree *tree, const Stream *log, const StoredBatch *batch)
{
	report_damage_at(tree, log, batch->place.offset,
					 "A batch of the commit log cannot be decoded.");
}

EntryBlock *
batch_open(const Tree *tree, const Stream *log, const StoredBatch *batch)
{
	EntryBlock *block = block_open(batch->bytes, batch->place.size);

	if (block == NULL || !block_decode_from_head(block, HIDDEN_XID) ||
		!block_decode_from_head(block, HIDDEN_CID))
		report_undecodable(tree, log, batch);
	return block;
}

void
batch_decode(const Tree *tree, const Stream *log, const StoredBatch *batch, EntryBlock *block,
			 const ColumnSet *columns)
{
	if (!block_decode_keys(block, tree->layout))
		report_undecodable(tree, log, batch);
	for (int i = 0; i < (columns ? columns->count : block->natts); i++)
	{
		int attnum = columns ? columns->attnums[i] : i + 1;

		if (attnum <= block->natts && !block_decode_from_head(block, COLUMN_OF_ATTNUM(attnum)))
			report_undecodable(tree, log, batch);
	}
}

EntryBlock *
batch_read(const Tree *tree, const Stream *log, uint64 *offset)
{
	StoredBatch batch;
	EntryBlock *block;

	if (!batch_fetch(tree, log, offset, &batch))
		return NULL;
	block = batch_open(tree, log, &batch);
	batch_decode(tree, log, &batch, block, NULL);
	return block;
}

Entry *
batch_entries(EntryBlock *block)
{
	size_t natts = block->natts;
	Entry *entries = palloc(block->nentries * sizeof(Entry));
	Datum *values = palloc(block->nentries * natts * sizeof(Datum));
	bool *nulls = palloc(block->nentries * natts);

	for (int row = 0; row < block->nentries; row++)
	{
		entries[row].values = values + row * natts;
		entries[row].nulls = nulls + row * natts;
		block_get_header(block, row, &entries[row]);
		block_get_values(block, row, entries[row].natts, &entries[row]);
	}
	return entries;
}
