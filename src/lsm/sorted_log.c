/*
 * sorted_log.c
 *	  Sorts a whole log segment in private memory.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/arena.h"
#include "lsm/batch.h"
#include "lsm/fetch.h"
#include "lsm/sorted_log.h"
#include "lsm/sorter.h"

static void
read_segment(Sorter *sorter, const Tree *tree, const Stream *log)
{
	MemoryContext scratch = arena_create(CurrentMemoryContext, "widecol replay");
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (uint64 end = 0; end < log->length; MemoryContextReset(scratch))
	{
		uint64 offset = end;
		EntryBlock *block = batch_read(tree, log, &end);
		const Entry *entries;

		if (block == NULL)
			elog(ERROR, "a widecol log segment was freed while it was being flushed");
		entries = batch_entries(block);
		for (int row = 0; row < block->nentries; row++)
			sorter_add(sorter, &entries[row], (LogPlace) {offset, row});
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

bool
sorted_log_fits(const LogSegment *segment)
{
	return segment->memtable_bytes + (uint64) SORTER_ENTRY_BYTES * segment->nentries <=
		   (uint64) maintenance_work_mem * 1024 / MAX_SEGMENTS;
}

MemtableNode **
sorted_log_read(const Tree *tree, const LogSegment *segment)
{
	Sorter sorter;

	sorter_init(&sorter, segment->nentries);
	read_segment(&sorter, tree, &segment->stream);
	if (sorter.count != segment->nentries)
		report_damage_at(tree, &segment->stream, 0,
						 "A log segment has another number of entries than its manifest says.");
	return sorter_finish(&sorter);
}
