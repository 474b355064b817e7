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

static bool
decode_all(EntryBlock *block, const KeyLayout *layout)
{
	if (block == NULL || !block_decode_keys(block, layout))
		return false;
	for (int column = HIDDEN_COLUMNS; column < HIDDEN_COLUMNS + block->natts; column++)
		if (!block_decode_from_head(block, column))
			return false;
	return true;
}

EntryBlock *
batch_read(const Tree *tree, const Stream *log, uint64 *offset)
{
	uint32 size;
	const char *head;
	EntryBlock *block;

	if (!fetch_bytes(tree, log, (PieceRef){*offset, sizeof(size)}, (char *) &size))
		return NULL;
	head = fetch_piece(tree, log, (PieceRef){*offset + sizeof(size), size}, CurrentMemoryContext);
	if (head == NULL)
		return NULL;

	block = block_open(head, size);
	if (!decode_all(block, tree->layout))
		report_damage_at(tree, log, *offset, "A batch of the commit log cannot be decoded.");
	*offset += sizeof(size) + size;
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
