/*
 * memtable.c
 *	  Keeps memtables up with their log segments.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "lsm/batch.h"
#include "lsm/key_set.h"
#include "lsm/manifest.h"
#include "lsm/memtable.h"
#include "lsm/skiplist.h"
#include "mvcc/visibility.h"

/* A load is batches of at least this size, in a segment that is this part full and still unread. */
#define LOAD_BATCH_ENTRIES 16
#define LOAD_SEGMENT_SHARE 32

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

	skiplist_prefetch(memtable, entries, nentries);
	while (contents->batch_entries < nentries)
	{
		const Entry *entry = &entries[contents->batch_entries];
		MemtableNode *node = skiplist_insert(
			memtable, entry, (LogPlace) {contents->log_offset, contents->batch_entries});

		if (node == NULL)
			return false;
		contents->batch_entries++;
		if (position_generation(entry->position) > 0 && !RecoveryInProgress())
			unlink_released_locks(memtable, node);
	}
	return true;
}

/* Adds a batch if the skip list has come exactly that far, and as memory allows. */
static void
add_if_next(Memtable *memtable, uint64 offset, uint64 end, const Entry *entries, int nentries)
{
	MemtableContents *contents = &memtable->contents;

	if (contents->log_offset == offset && add_entries(memtable, entries, nentries))
	{
		contents->log_offset = end;
		contents->batch_entries = 0;
	}
}

/* The same, waiting for memory. Returns how far the skip list has then come. */
static uint64
offer_batch(const Tree *tree, const Stream *log, uint64 offset, uint64 end, const Entry *entries,
			int nentries)
{
	for (;;)
	{
		Memtable *memtable = pool_find_or_create(tree, log);
		uint64 reached;

		add_if_next(memtable, offset, end, entries, nentries);
		reached = memtable->contents.log_offset;
		memtable_close(memtable);

		if (reached != offset)
			return reached;
		pool_wait();
	}
}

/* False if stale. */
static bool
catch_up(const Tree *tree, const Stream *log, uint64 offset)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "widecol replay", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	while (offset < log->length)
	{
		uint64 end = offset;
		EntryBlock *block = batch_read(tree, log, &end);

		if (block == NULL)
			break;
		offset = offer_batch(tree, log, offset, end, batch_entries(block), block->nentries);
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
	StreamName tag = stream_name(tree, log->id);

	Assert(log->length > 0);
	for (;;)
	{
		Memtable *memtable = pool_find(&tag, LW_SHARED);
		uint64 reached = memtable ? memtable->contents.log_offset : 0;

		if (memtable != NULL && !memtable->contents.was_read)
			memtable->contents.was_read = true;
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

Memtable *
memtable_open_for_keys(const Tree *tree, const Stream *log)
{
	StreamName tag = stream_name(tree, log->id);
	Memtable *memtable = pool_find(&tag, LW_SHARED);

	if (memtable != NULL)
	{
		if (Max(memtable->contents.log_offset, memtable->contents.keys.log_offset) >= log->length)
			return memtable;
		memtable_close(memtable);
	}
	return memtable_open(tree, log);
}

bool
memtable_is_current(const Tree *tree, const Stream *log)
{
	StreamName tag = stream_name(tree, log->id);
	Memtable *memtable = pool_find(&tag, LW_SHARED);
	bool current = memtable != NULL && memtable->contents.log_offset >= log->length;

	if (memtable != NULL)
		memtable_close(memtable);
	return current;
}

static bool
looks_like_load(const MemtableContents *contents, const LogSegment *segment, uint64 limit,
				int nentries)
{
	return !contents->was_read && contents->keys.nslots == 0 && nentries >= LOAD_BATCH_ENTRIES &&
		   segment->memtable_bytes >= limit / LOAD_SEGMENT_SHARE && !segment->sealed;
}

void
memtable_add_batch(const Tree *tree, const LogSegment *segment, uint64 offset, uint64 limit,
				   const Entry *entries, int nentries)
{
	Memtable *memtable = pool_find_or_create(tree, &segment->stream);
	MemtableContents *contents = &memtable->contents;
	bool is_current = contents->log_offset == offset;
	bool has_keys;

	if (is_current && looks_like_load(contents, segment, limit, nentries) &&
		!key_set_create(memtable, segment->nentries * limit / segment->memtable_bytes))
		contents->was_read = true;

	/* Once a reader has caught the skip list up, writers keep it so. */
	has_keys = contents->keys.nslots > 0 && contents->keys.log_offset == offset;
	if (has_keys && !(is_current && contents->was_read))
	{
		if (key_set_add(memtable, entries, nentries))
			contents->keys.log_offset = segment->stream.length;
	}
	else
		add_if_next(memtable, offset, segment->stream.length, entries, nentries);
	memtable_close(memtable);
}

uint64
memtable_bytes(const Tree *tree, const Stream *log)
{
	StreamName tag = stream_name(tree, log->id);
	Memtable *memtable = pool_find(&tag, LW_SHARED);
	uint64 bytes = memtable ? (uint64) memtable->nchunks * POOL_CHUNK_BYTES : 0;

	if (memtable != NULL)
		memtable_close(memtable);
	return bytes;
}

void
memtable_discard(const Tree *tree, const Stream *log)
{
	StreamName tag = stream_name(tree, log->id);

	pool_discard(&tag);
}
