/*
 * relocate.c
 *	  Moves runs' pages from the end of the file into gaps.
 *
 * A moved page keeps its stamp, so the run keeps its stream and only its extents change.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "lsm/compaction.h"
#include "lsm/fetch.h"
#include "lsm/relocate.h"
#include "lsm/space.h"
#include "storage/file.h"

/* Gaps that add up to less than one page in this many are left. */
#define SLACK_SHARE 32

static BlockNumber
block_of_page(const Stream *stream, uint64 page)
{
	return stream_block_at(stream, page * STREAM_PAGE_BYTES);
}

static uint64
count_pages_from(const Stream *stream, BlockNumber limit)
{
	uint64 count = 0;

	for (uint64 page = 0; page < stream->npages; page++)
		count += block_of_page(stream, page) >= limit;
	return count;
}

/* Lays a stream out with its pages from "limit" on in "room". False if that is too fragmented. */
static bool
plan_move(const Stream *stream, BlockNumber limit, const Stream *room, Stream *moved)
{
	uint64 used = 0;

	*moved = (Stream) {.id = stream->id, .length = stream->length};
	for (uint64 page = 0; page < stream->npages; page++)
	{
		BlockNumber block = block_of_page(stream, page);

		if (moved->nextents == MAX_EXTENTS)
			return false;
		stream_add_extent(moved, (Extent) {block < limit ? block : block_of_page(room, used++), 1});
	}
	return stream_end_block(moved) < stream_end_block(stream);
}

static bool
copy_pages(const Tree *tree, const Stream *stream, const Stream *moved, Upkeep *upkeep)
{
	Stream target = *moved;
	PGAlignedBlock bytes;

	for (uint64 offset = 0; offset < stream->length; offset += STREAM_PAGE_BYTES)
	{
		PieceRef place = {offset, Min(STREAM_PAGE_BYTES, stream->length - offset)};

		if (stream_block_at(stream, offset) == stream_block_at(moved, offset))
			continue;
		if (!fetch_bytes(tree, stream, place, bytes.data))
			elog(ERROR, "a widecol run was freed while it was being moved");
		target.length = offset;
		stream_append(tree->relation, &target, bytes.data, place.size);
		edit_commit(EDIT_PAGES, InvalidTransactionId);
		if (upkeep->poll != NULL && !upkeep->poll(upkeep, tree, OUTPUT_COMPACTION))
			return false;
	}
	return true;
}

static void
install_move(const Tree *tree, const Stream *moved)
{
	Manifest manifest;
	Buffer buffer = manifest_lock(tree, &manifest);

	manifest.runs[manifest_find_run(&manifest, moved->id)].stream = *moved;
	manifest.unfinished[OUTPUT_COMPACTION] = (Stream) {0};
	edit_begin(tree->relation);
	manifest_commit(buffer, &manifest, EDIT_INSTALL, InvalidTransactionId);
}

static bool
relocate_run(const Tree *tree, const Stream *stream, BlockNumber limit, Upkeep *upkeep)
{
	uint64 length = count_pages_from(stream, limit) * STREAM_PAGE_BYTES;
	Stream room = {0};
	Stream moved;
	bool finished = true;

	if (length == 0)
		return true;
	space_reserve(tree, OUTPUT_COMPACTION, &room, length, length);
	if (plan_move(stream, limit, &room, &moved))
	{
		finished = copy_pages(tree, stream, &moved, upkeep);
		if (finished)
			install_move(tree, &moved);
	}
	space_release(tree, OUTPUT_COMPACTION);
	return finished;
}

bool
relocate_runs(const Tree *tree, Upkeep *upkeep)
{
	BlockNumber used = space_map_read(tree->relation).used_pages;
	Manifest manifest;
	bool finished = true;

	if (!compaction_lock(tree, upkeep))
		return false;
	space_release(tree, OUTPUT_COMPACTION);
	manifest_read(tree->relation, tree->manifest_block, &manifest);
	for (int i = 0; i < manifest.nruns && finished; i++)
		finished = relocate_run(tree, &manifest.runs[i].stream, used + used / SLACK_SHARE, upkeep);
	if (stream_end_block(&manifest.deletions.stream) > used)
		deletions_rewrite(tree, &(Purge) {upkeep->horizon});
	file_unlock(tree->relation, tree->manifest_block, LOCK_COMPACT);
	return finished;
}
