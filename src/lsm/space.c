/*
 * space.c
 *	  Finds free pages.
 *
 * Pages join a manifest only under LOCK_ALLOCATE. So a process that holds it and reads the
 * manifests one by one may count a page that was just freed, but misses none that is in use.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/rel.h"

#include "lsm/space.h"
#include "storage/file.h"

/* A stream's first extents may fill small gaps. After that each at least doubles it. */
#define SMALL_EXTENTS 10

/* Erasing stops this often to let others allocate. */
#define ERASE_BATCH_PAGES 4096

#define STREAM_COUNTER_BITS 32

static void
add_extents(SpaceMap *map, const Extent *extents, uint32 count)
{
	memcpy(map->extents + map->nextents, extents, count * sizeof(Extent));
	map->nextents += (int) count;
}

static void
add_manifest(SpaceMap *map, const Manifest *manifest)
{
	int most = 1 + (OUTPUT_LOG + 1 + manifest->nsegments + manifest->nruns) * MAX_EXTENTS;
	int first = map->nextents;

	map->extents = repalloc(map->extents, (map->nextents + most) * sizeof(Extent));
	add_extents(map, &(Extent) {manifest->block, 1}, 1);
	for (int i = 0; i < manifest->nsegments; i++)
	{
		const Stream *log = &manifest->segments[i].stream;

		add_extents(map, log->extents, log->nextents);
		map->log_pages += log->npages;
	}
	for (int i = 0; i < manifest->nruns; i++)
		add_extents(map, manifest->runs[i].stream.extents, manifest->runs[i].stream.nextents);
	add_extents(map, manifest->deletions.stream.extents, manifest->deletions.stream.nextents);
	for (int i = first; i < map->nextents; i++)
		map->used_pages += map->extents[i].npages;
	for (int i = 0; i < OUTPUT_LOG; i++)
		add_extents(map, manifest->unfinished[i].extents, manifest->unfinished[i].nextents);
}

static int
compare_extents(const void *a, const void *b)
{
	BlockNumber left = ((const Extent *) a)->first;
	BlockNumber right = ((const Extent *) b)->first;

	return (left > right) - (left < right);
}

SpaceMap
space_map_read(Relation relation)
{
	SpaceMap map = {.extents = palloc(sizeof(Extent)), .used_pages = file_metapage(relation) + 1};
	Manifest manifest;

	add_extents(&map, &(Extent) {0, map.used_pages}, 1);
	for (BlockNumber block = file_metapage(relation) + 1; block != InvalidBlockNumber;
		 block = manifest.next_manifest)
	{
		manifest_read(relation, block, &manifest);
		add_manifest(&map, &manifest);
	}
	qsort(map.extents, map.nextents, sizeof(Extent), compare_extents);
	map.end = map.extents[map.nextents - 1].first + map.extents[map.nextents - 1].npages;
	return map;
}

/* The free pages that follow the i'th extent. */
static Extent
gap_after(const SpaceMap *map, int i)
{
	BlockNumber first = map->extents[i].first + map->extents[i].npages;
	BlockNumber end = i + 1 < map->nextents ? map->extents[i + 1].first : MaxBlockNumber;

	return (Extent) {first, end > first ? end - first : 0};
}

/*
 * The lowest gaps come first, which keeps the end of the file free for VACUUM to give back. But a
 * flush leaves the logs as many free pages as they now have, so that the cost of new pages falls
 * on a worker and not on a writer.
 */
static void
take_gaps(Relation relation, Output output, Stream *stream, uint64 needed_pages,
		  uint64 expected_pages)
{
	SpaceMap map = space_map_read(relation);
	BlockNumber for_logs = output == OUTPUT_FLUSH ? map.log_pages : 0;
	uint64 goal = Max(needed_pages, expected_pages);

	if (goal == needed_pages)
		goal = Max(goal, stream->npages + stream->npages / 2);

	for (int i = 0; i < map.nextents && stream->npages < needed_pages; i++)
	{
		Extent gap = gap_after(&map, i);
		BlockNumber left = i + 1 < map.nextents ? Min(for_logs, gap.npages) : 0;
		bool small = stream->nextents < SMALL_EXTENTS;
		uint64 wanted = Max(goal - stream->npages, small ? 1 : stream->npages);

		for_logs -= left;
		gap = (Extent) {gap.first + left, gap.npages - left};
		if (gap.npages >= (small ? wanted / 16 + 1 : wanted))
			stream_add_extent(stream, (Extent) {gap.first, Min(gap.npages, wanted)});
	}
	pfree(map.extents);

	if (stream->npages < needed_pages)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("cannot extend table \"%s\" beyond %u blocks",
							   RelationGetRelationName(relation), MaxBlockNumber),
						errhint("Partition the table.")));
}

void
space_reserve(const Tree *tree, Output output, Stream *stream, uint64 length,
			  uint64 expected_length)
{
	Manifest manifest;
	Buffer buffer;

	if (stream_pages_for(length) <= stream->npages)
		return;

	file_lock(tree->relation, file_metapage(tree->relation), LOCK_ALLOCATE);
	take_gaps(tree->relation, output, stream, stream_pages_for(length),
			  stream_pages_for(expected_length));

	edit_begin(tree->relation);
	buffer = manifest_lock(tree, &manifest);
	if (stream->id == 0)
	{
		stream->id = ((uint64) manifest.block << STREAM_COUNTER_BITS) + ++manifest.streams_created;
		if (output == OUTPUT_LOG)
			manifest.segments[manifest.nsegments++] = (LogSegment) {0};
	}
	if (output == OUTPUT_LOG)
		manifest_open_segment(&manifest)->stream = *stream;
	else if (stream->id == manifest.deletions.stream.id)
		manifest.deletions.stream = *stream;
	else
		manifest.unfinished[output] = *stream;
	manifest_commit(buffer, &manifest, EDIT_PAGES, InvalidTransactionId);
	file_unlock(tree->relation, file_metapage(tree->relation), LOCK_ALLOCATE);
}

void
space_release(const Tree *tree, Output output)
{
	Manifest manifest;
	Buffer buffer = manifest_lock(tree, &manifest);

	if (manifest.unfinished[output].id == 0)
	{
		UnlockReleaseBuffer(buffer);
		return;
	}
	manifest.unfinished[output] = (Stream) {0};
	edit_begin(tree->relation);
	manifest_commit(buffer, &manifest, EDIT_PAGES, InvalidTransactionId);
}

static void
erase_free_pages_between(Relation relation, BlockNumber first, BlockNumber end)
{
	SpaceMap map;

	file_lock(relation, file_metapage(relation), LOCK_ALLOCATE);
	map = space_map_read(relation);
	for (int i = 0; i < map.nextents; i++)
	{
		Extent gap = gap_after(&map, i);

		for (BlockNumber block = Max(first, gap.first); block < Min(end, gap.first + gap.npages);
			 block++)
		{
			CHECK_FOR_INTERRUPTS();
			file_erase_page(relation, block);
		}
	}
	file_unlock(relation, file_metapage(relation), LOCK_ALLOCATE);
	pfree(map.extents);
}

void
space_erase_free_pages(Relation relation)
{
	uint64 nblocks = RelationGetNumberOfBlocks(relation);

	for (uint64 first = 0; first < nblocks; first += ERASE_BATCH_PAGES)
		erase_free_pages_between(relation, first, Min(first + ERASE_BATCH_PAGES, nblocks));
}
