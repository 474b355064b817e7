/*
 * deletions.c
 *	  A range's list of range tombstones.
 *
 * It grows under the append lock, and is replaced under both that and LOCK_COMPACT.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "lsm/deletions.h"
#include "lsm/fetch.h"
#include "lsm/space.h"
#include "storage/append_lock.h"

#define CACHE_SLOTS 256

/* Fewer rows than this are as well served by a tombstone each. */
#define LEAST_ROWS 32

/*
 * Once the list is this long, it takes only a tombstone that is large for the range. Enough of
 * those make a full compaction due, which empties the list before it is full.
 */
#define FREE_FOR_ALL_BYTES ((uint64) 96 * 1024)
#define LEAST_SHARE_OF_RANGE 16384
#define MOST_BYTES ((uint64) 1024 * 1024)

typedef struct CachedList
{
	MemoryContext context;
	StreamName name; /* of stream 0 while it is being filled */
	uint64 length;
	DeletionList list;
} CachedList;

static CachedList cache[CACHE_SLOTS];

static CachedList *
cached_list(const Tree *tree, uint64 stream_id)
{
	CachedList *cached = &cache[(tree->file_id + tree->manifest_block) % CACHE_SLOTS];
	StreamName name = stream_name(tree, stream_id);

	if (cached->context == NULL)
		cached->context =
			AllocSetContextCreate(TopMemoryContext, "widecol deletions", ALLOCSET_SMALL_SIZES);
	if (!stream_names_match(&cached->name, &name))
	{
		MemoryContextReset(cached->context);
		*cached = (CachedList) {cached->context, name};
	}
	return cached;
}

/* False if stale. */
static bool
catch_up(CachedList *cached, const Tree *tree, const Stream *stream)
{
	PieceRef place = {cached->length, stream->length - cached->length};
	char *bytes = palloc(place.size);

	if (!fetch_bytes(tree, stream, place, bytes))
		return false;
	while (cached->length < stream->length)
	{
		const Deletion *deletion = deletion_read(bytes, stream->length - cached->length);

		if (deletion == NULL)
			report_damage_at(tree, stream, cached->length, "A range tombstone fails its checksum.");
		deletion_list_add(&cached->list, deletion);
		cached->length += deletion->size;
		bytes += deletion->size;
	}
	return true;
}

const DeletionList *
deletions_read(const Tree *tree, const Manifest *manifest)
{
	static const DeletionList none;
	const Stream *stream = &manifest->deletions.stream;
	CachedList *cached;
	MemoryContext caller;

	if (stream->length == 0)
		return &none;
	cached = cached_list(tree, stream->id);
	if (cached->length >= stream->length)
		return &cached->list;

	caller = MemoryContextSwitchTo(cached->context);
	cached->name.stream_id = 0;
	if (catch_up(cached, tree, stream))
		cached->name.stream_id = stream->id;
	MemoryContextSwitchTo(caller);
	return cached->name.stream_id != 0 ? &cached->list : NULL;
}

const DeletionList *
deletions_read_locked(const Tree *tree, const Manifest *manifest)
{
	const DeletionList *list = deletions_read(tree, manifest);

	if (list == NULL)
		elog(ERROR, "a list of widecol range tombstones was freed while it was locked");
	return list;
}

void
deletions_check(const Tree *tree, const Manifest *manifest)
{
	cached_list(tree, 0);
	deletions_read(tree, manifest);
}

const Deletion *
deletions_find(const DeletionList *list, const Position *position, WriterState *state)
{
	const Deletion *earliest = NULL;
	const Deletion *deletion;
	int next = 0;

	while (list->count > 0 && (deletion = deletion_list_next_covering(list, position, &next)))
	{
		WriterState found;

		if (earliest != NULL && earliest->generation < deletion->generation)
			continue;
		found = writer_state(deletion->xid);
		if (found != WRITER_ABORTED)
		{
			earliest = deletion;
			*state = found;
		}
	}
	return earliest;
}

bool
deletions_have_room(const Manifest *manifest, uint64 rows)
{
	uint64 length = manifest->deletions.stream.length;

	return rows >= LEAST_ROWS && length < MOST_BYTES &&
		   (length < FREE_FOR_ALL_BYTES || rows > MAX_CHUNK_ROWS ||
			rows * LEAST_SHARE_OF_RANGE >= manifest_entries(manifest));
}

static void
add_record(Deletions *deletions, StringInfo records, const Deletion *deletion)
{
	deletion_write(records, deletion);
	deletions->rows += deletion->rows;
	deletions->count++;
	lower_xid(&deletions->oldest_xid, deletion->xid);
}

/* Appends records to a list, new or not, and makes it the range's. */
static void
publish(const Tree *tree, Deletions *deletions, StringInfo records, TransactionId conflict_xid)
{
	Stream *stream = &deletions->stream;
	Manifest manifest;
	Buffer buffer;

	if (stream->id == 0)
		space_release(tree, OUTPUT_DELETIONS);
	space_reserve(tree, OUTPUT_DELETIONS, stream, stream->length + records->len, 0);
	stream_append(tree->relation, stream, records->data, records->len);

	buffer = manifest_lock(tree, &manifest);
	manifest.deletions = *deletions;
	manifest.unfinished[OUTPUT_DELETIONS] = (Stream) {0};
	manifest_commit(buffer, &manifest, EDIT_DELETIONS, conflict_xid);
}

void
deletions_append(const Tree *tree, const Manifest *manifest, Deletion *deletion)
{
	Deletions deletions = manifest->deletions;
	StringInfoData record;

	if (manifest->nsegments > 0)
		deletion->newest_segment = manifest->segments[manifest->nsegments - 1].stream.id;
	initStringInfo(&record);
	add_record(&deletions, &record, deletion);
	publish(tree, &deletions, &record, InvalidTransactionId);
}

Purge
purge_plan(const Manifest *manifest, TransactionId horizon)
{
	return (Purge) {horizon,
					manifest->nsegments > 0 ? manifest->segments[0].stream.id : PG_UINT64_MAX};
}

static bool
is_settled(const Deletion *deletion, TransactionId horizon)
{
	return TransactionIdPrecedes(deletion->xid, horizon) &&
		   writer_state(deletion->xid) == WRITER_COMMITTED;
}

bool
purge_includes(const Purge *purge, const Deletion *deletion)
{
	return deletion->newest_segment < purge->oldest_segment && is_settled(deletion, purge->horizon);
}

uint64
purge_rows(const Tree *tree, const Manifest *manifest, const Purge *purge)
{
	const DeletionList *list = deletions_read_locked(tree, manifest);
	uint64 rows = 0;

	for (int i = 0; i < list->count; i++)
		if (purge_includes(purge, list->items[i]))
			rows += list->items[i]->rows;
	return rows;
}

static void
rewrite_locked(const Tree *tree, const DeletionList *list, const Purge *done)
{
	TransactionId conflict_xid = InvalidTransactionId;
	Deletions kept = {0};
	StringInfoData records;

	initStringInfo(&records);
	for (int i = 0; i < list->count; i++)
	{
		const Deletion *old = list->items[i];
		bool settled = is_settled(old, done->horizon);
		Deletion *copy;

		if (settled)
			raise_xid(&conflict_xid, old->xid);
		if (purge_includes(done, old) || writer_state(old->xid) == WRITER_ABORTED)
			continue;
		copy = memcpy(palloc(old->size), old, old->size);
		if (settled)
			copy->xid = InvalidTransactionId;
		add_record(&kept, &records, copy);
		pfree(copy);
	}
	publish(tree, &kept, &records, conflict_xid);
	pfree(records.data);
}

void
deletions_rewrite(const Tree *tree, const Purge *done)
{
	Manifest manifest;

	append_lock_acquire(tree->relation, tree->manifest_block);
	manifest_read(tree->relation, tree->manifest_block, &manifest);
	if (manifest.deletions.count > 0 || manifest.unfinished[OUTPUT_DELETIONS].id != 0)
		rewrite_locked(tree, deletions_read_locked(tree, &manifest), done);
	append_lock_release();
}
