/*
 * memtable.c
 *	  Keeps memtables up with their log segments.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "lsm/batch.h"
#include "lsm/manifest.h"
#include "lsm/memtable.h"
#include "lsm/skiplist.h"
#include "mvcc/visibility.h"

static MemtableTag
tag_of(const Tree *tree, const Stream *log)
{
	return (MemtableTag){.file = tree->relation->rd_locator,
						 .backend = tree->relation->rd_backend,
						 .file_id = tree->file_id,
						 .stream_id = log->id};
}

static bool
is_lock_on(const MemtableNode *node, const Position *chain)
{
	return node != NULL && node->kind == ENTRY_LOCK &&
		   positions_share_chain(node_position(node), chain);
}

/* A row that is locked again and again, as by a foreign key, would otherwise grow slow to read. */
static void
unlink_released_locks(Memtable *memtable, MemtableNode *added)
{
	const Position *chain = node_position(added);
	MemtableNode *node = added;

	while (is_lock_on(skiplist_previous(node), chain))
		node = skiplist_previous(node);
	for (; is_lock_on(node, chain); node = skiplist_next(memtable, node))
	{
		WriterState state = node == added ? WRITER_RUNNING : writer_state(node->xid);

		if (state == WRITER_COMMITTED || state == WRITER_ABORTED)
			skiplist_unlink(memtable, node);
	}
}

/* False if the pool ran out of memory part of the way. */
static bool
add_entries(Memtable *memtable, const Entry *entries, int nentries)
{
	MemtableContents *contents = &memtable->contents;
	SkiplistBatch batch = {entries, nentries};

	while (contents->batch_entries < nentries)
	{
		const Entry *entry = &entries[contents->batch_entries];
		MemtableNode *node = skiplist_insert(
			memtable, &batch, (LogPlace){contents->log_offset, contents->batch_entries});

		if (node == NULL)
			return false;
		contents->batch_entries++;
		if (position_generation(entry->position) > 0 && !RecoveryInProgress())
			unlink_released_locks(memtable, node);
	}
	return true;
}

/* Adds a batch if the memtable has come exactly that far. Returns how far it has then come. */
static uint64
offer_batch(const MemtableTag *tag, uint64 offset, uint64 end, const Entry *entries, int nentries)
{
	for (;;)
	{
		Memtable *memtable = pool_find_or_create(tag);
		MemtableContents *contents = &memtable->contents;
		uint64 reached;

		if (contents->log_offset == offset && add_entries(memtable, entries, nentries))
		{
			contents->log_offset = end;
			contents->batch_entries = 0;
		}
		reached = contents->log_offset;
		memtable_close(memtable);

		if (reached != offset)
			return reached;
		pool_wait();
	}
}

static Entry *
entries_of(EntryBlock *block)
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

/* False if stale. */
static bool
catch_up(const Tree *tree, const Stream *log, uint64 offset)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "widecol replay", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	MemtableTag tag = tag_of(tree, log);

	while (offset < log->length)
	{
		uint64 end = offset;
		EntryBlock *block = batch_read(tree, log, &end);

		if (block == NULL)
			break;
		offset = offer_batch(&tag, offset, end, entries_of(block), block->nentries);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return offset >= log->length;
}

static bool
segment_was_flushed(const Tree *tree, const Stream *log)
{
	Manifest manifest;

	manifest_read(tree->relation, tree->manifest_block, &manifest);
	return manifest_find_stream(&manifest, log->id) == NULL;
}

Memtable *
memtable_open(const Tree *tree, const Stream *log)
{
	MemtableTag tag = tag_of(tree, log);

	Assert(log->length > 0);
	for (;;)
	{
		Memtable *memtable = pool_find(&tag, LW_SHARED);
		uint64 reached = memtable ? memtable->contents.log_offset : 0;

		if (reached >= log->length)
			return memtable;
		if (memtable != NULL)
			memtable_close(memtable);
		else if (segment_was_flushed(tree, log))
			return NULL;

		if (!catch_up(tree, log, reached))
			return NULL;
	}
}

void
memtable_close(Memtable *memtable)
{
	LWLockRelease(&memtable->lock);
}

void
memtable_add_batch(const Tree *tree, const Stream *log, uint64 offset, const Entry *entries,
				   int nentries)
{
	MemtableTag tag = tag_of(tree, log);

	offer_batch(&tag, offset, log->length, entries, nentries);
}

void
memtable_discard(const Tree *tree, const Stream *log)
{
	MemtableTag tag = tag_of(tree, log);

	pool_discard(&tag);
}
