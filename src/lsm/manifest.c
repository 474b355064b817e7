/*
 * manifest.c
 *	  Reads and changes manifests.
 */
#include "postgres.h"

#include "lsm/manifest.h"
#include "mvcc/visibility.h"
#include "storage/damage.h"
#include "storage/file.h"

#define REMEMBERED_MANIFESTS 8

static_assert(sizeof(LogSegment) == 240, "LogSegment is stored");
static_assert(sizeof(Run) == 320, "Run is stored");
static_assert(offsetof(Manifest, runs) == 1656, "Manifest is stored");
static_assert(sizeof(Manifest) <= PAGE_BODY_BYTES, "a manifest fits in a page");

static int
manifest_size(const Manifest *manifest)
{
	return (int) (offsetof(Manifest, runs) + manifest->nruns * sizeof(Run));
}

static int
log_part_size(const Manifest *manifest)
{
	return (int) (offsetof(Manifest, segments) + manifest->nsegments * sizeof(LogSegment));
}

static pg_crc32c
log_checksum(const Manifest *manifest)
{
	return checksum_bytes(&manifest->nsegments,
						  log_part_size(manifest) - offsetof(Manifest, nsegments));
}

static pg_crc32c
runs_checksum(const Manifest *manifest)
{
	return checksum_bytes(&manifest->nruns, manifest_size(manifest) - offsetof(Manifest, nruns));
}

static bool
log_part_is_intact(const Manifest *manifest)
{
	return manifest->nsegments >= 0 && manifest->nsegments <= MAX_SEGMENTS &&
		   manifest->log_checksum == log_checksum(manifest);
}

/* The same few manifests are read again and again, and comparing is quicker than a checksum. */
static bool
runs_part_is_intact(const Manifest *manifest)
{
	static Manifest last_intact[REMEMBERED_MANIFESTS];
	size_t size = manifest_size(manifest) - offsetof(Manifest, runs_checksum);
	const char *part = (const char *) manifest + offsetof(Manifest, runs_checksum);
	char *known = (char *) &last_intact[manifest->block % REMEMBERED_MANIFESTS] +
				  offsetof(Manifest, runs_checksum);

	if (memcmp(known, part, size) == 0)
		return true;
	if (manifest->runs_checksum != runs_checksum(manifest))
		return false;
	memcpy(known, part, size);
	return true;
}

static void
report_bad_manifest(Relation relation, BlockNumber block)
{
	report_damage(relation, block, "A range's manifest fails its checksum.");
}

static Buffer
lock_and_copy(Relation relation, BlockNumber block, int lock_mode, Manifest *manifest)
{
	Buffer buffer = file_read_page(relation, block, lock_mode);
	Page page = BufferGetPage(buffer);
	const Manifest *stored = (const Manifest *) page_body(page);

	if (!log_part_is_intact(stored) || stored->nruns < 0 || stored->nruns > MAX_RUNS ||
		page_body_length(page) != manifest_size(stored) || !runs_part_is_intact(stored) ||
		stored->block != block)
		report_bad_manifest(relation, block);
	memcpy(manifest, stored, manifest_size(stored));
	return buffer;
}

static void
commit_page(Buffer buffer, bool fresh, Manifest *manifest, EditKind kind,
			TransactionId conflict_xid)
{
	manifest->log_checksum = log_checksum(manifest);
	manifest->runs_checksum = runs_checksum(manifest);
	edit_add_page(buffer, fresh, manifest_size(manifest));
	edit_patch_changes(manifest, manifest_size(manifest));
	edit_commit(kind, conflict_xid);
}

void
manifest_create(Relation relation, BlockNumber block, BlockNumber next_manifest)
{
	Manifest manifest = {.block = block, .next_manifest = next_manifest};

	edit_begin(relation);
	commit_page(file_claim_page(relation, block), true, &manifest, EDIT_PAGES,
				InvalidTransactionId);
}

void
manifest_read(Relation relation, BlockNumber block, Manifest *manifest)
{
	UnlockReleaseBuffer(lock_and_copy(relation, block, BUFFER_LOCK_SHARE, manifest));
}

TreeState
manifest_peek(const Tree *tree)
{
	Buffer buffer = file_read_page(tree->relation, tree->manifest_block, BUFFER_LOCK_SHARE);
	TreeState state = manifest_state((const Manifest *) page_body(BufferGetPage(buffer)));

	UnlockReleaseBuffer(buffer);
	return state;
}

Buffer
manifest_lock(const Tree *tree, Manifest *manifest)
{
	return lock_and_copy(tree->relation, tree->manifest_block, BUFFER_LOCK_EXCLUSIVE, manifest);
}

void
manifest_commit(Buffer buffer, Manifest *manifest, EditKind kind, TransactionId conflict_xid)
{
	commit_page(buffer, false, manifest, kind, conflict_xid);
}

void
manifest_commit_append(const Tree *tree, const LogSegment *segment, int nentries)
{
	Buffer buffer = file_read_page(tree->relation, tree->manifest_block, BUFFER_LOCK_EXCLUSIVE);
	Page page = BufferGetPage(buffer);
	const Manifest *stored = (const Manifest *) page_body(page);
	Manifest changed;

	if (!log_part_is_intact(stored))
		report_bad_manifest(tree->relation, tree->manifest_block);
	memcpy(&changed, stored, log_part_size(stored));
	*manifest_open_segment(&changed) = *segment;
	changed.writes += nentries;
	changed.log_checksum = log_checksum(&changed);

	edit_add_page(buffer, false, page_body_length(page));
	edit_patch_changes(&changed, log_part_size(&changed));
	edit_commit(EDIT_APPEND, InvalidTransactionId);
}

LogSegment *
manifest_open_segment(Manifest *manifest)
{
	return manifest_sealed_segments(manifest) < manifest->nsegments
			   ? &manifest->segments[manifest->nsegments - 1]
			   : NULL;
}

int
manifest_sealed_segments(const Manifest *manifest)
{
	int count = manifest->nsegments;

	return count > 0 && !manifest->segments[count - 1].sealed ? count - 1 : count;
}

int
manifest_find_run(const Manifest *manifest, uint64 stream_id)
{
	for (int i = 0; i < manifest->nruns; i++)
		if (manifest->runs[i].stream.id == stream_id)
			return i;
	elog(ERROR, "widecol run " UINT64_FORMAT " left its manifest", stream_id);
}

const Stream *
manifest_find_stream(const Manifest *manifest, uint64 stream_id)
{
	for (int i = 0; i < manifest->nsegments; i++)
		if (manifest->segments[i].stream.id == stream_id)
			return &manifest->segments[i].stream;
	for (int i = 0; i < manifest->nruns; i++)
		if (manifest->runs[i].stream.id == stream_id)
			return &manifest->runs[i].stream;
	return manifest->deletions.stream.id == stream_id ? &manifest->deletions.stream : NULL;
}

int64
manifest_net_rows(const Manifest *manifest)
{
	int64 rows = -(int64) manifest->deletions.rows;

	for (int i = 0; i < manifest->nsegments; i++)
		rows += manifest->segments[i].net_rows;
	for (int i = 0; i < manifest->nruns; i++)
		rows += manifest->runs[i].net_rows;
	return rows;
}

uint64
manifest_entries(const Manifest *manifest)
{
	uint64 entries = 0;

	for (int i = 0; i < manifest->nsegments; i++)
		entries += manifest->segments[i].nentries;
	for (int i = 0; i < manifest->nruns; i++)
		entries += manifest->runs[i].nentries;
	return entries;
}

void
manifest_find_oldest_xid(const Manifest *manifest, TransactionId *oldest)
{
	lower_xid(oldest, manifest->deletions.oldest_xid);
	for (int i = 0; i < manifest->nruns; i++)
		lower_xid(oldest, manifest->runs[i].oldest_xid);
}
