/*
 * log.c
 *	  Appends to a range's commit log.
 */
#include "postgres.h"

#include "base/settings.h"
#include "lsm/batch.h"
#include "lsm/log.h"
#include "lsm/memtable.h"
#include "lsm/node.h"
#include "lsm/space.h"
#include "storage/append_lock.h"

uint64
log_segment_limit(void)
{
	return Min((uint64) setting_memtable_size_kb * 1024, pool_fair_share());
}

static void
seal(LogSegment *segment)
{
	segment->sealed = true;
	stream_trim(&segment->stream);
}

/* A row that stays in the log counts in full, which bounds the size of the log too. */
static void
count_entries(LogSegment *segment, const Entry *entries, int nentries)
{
	segment->nentries += nentries;
	for (int i = 0; i < nentries; i++)
	{
		segment->memtable_bytes += node_size(&entries[i], 2, 0) + node_values_size(&entries[i]);
		segment->net_rows += kind_net_rows(entries[i].kind);
	}
}

bool
log_append(const Tree *tree, Manifest *manifest, const Entry *entries, int nentries)
{
	const LogSegment *open = manifest_open_segment(manifest);
	LogSegment segment = open ? *open : (LogSegment) {0};
	uint64 offset = segment.stream.length;
	uint64 limit = log_segment_limit();
	StringInfoData batch;

	Assert(log_has_room(manifest));
	initStringInfo(&batch);
	batch_encode(tree, entries, nentries, &batch);
	count_entries(&segment, entries, nentries);
	space_reserve(tree, OUTPUT_LOG, &segment.stream, offset + batch.len, 0);

	/* The new length in the manifest is what makes the batch part of the log. */
	stream_append(tree->relation, &segment.stream, batch.data, batch.len);
	if (segment.memtable_bytes >= limit)
		seal(&segment);
	manifest_commit_append(tree, &segment, nentries);

	memtable_add_batch(tree, &segment, offset, limit, entries, nentries);
	return segment.sealed;
}

void
log_seal(const Tree *tree)
{
	Manifest manifest;
	LogSegment *open;
	Buffer buffer;

	append_lock_acquire(tree->relation, tree->manifest_block);
	buffer = manifest_lock(tree, &manifest);
	open = manifest_open_segment(&manifest);
	if (open != NULL)
	{
		seal(open);
		edit_begin(tree->relation);
		manifest_commit(buffer, &manifest, EDIT_PAGES, InvalidTransactionId);
	}
	else
		UnlockReleaseBuffer(buffer);
	append_lock_release();
}
