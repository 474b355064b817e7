/*
 * flush.c
 *	  Turns sealed log segments into runs.
 */
#include "postgres.h"

#include "lsm/compaction.h"
#include "lsm/flush.h"
#include "lsm/memtable.h"
#include "lsm/run_writer.h"
#include "lsm/space.h"
#include "storage/file.h"

#define PREFETCH_DISTANCE 8

static void
install_run(const Tree *tree, const Rewritten *result, int nflushed)
{
	Manifest manifest;
	Buffer buffer = manifest_lock(tree, &manifest);

	manifest.nsegments -= nflushed;
	memmove(manifest.segments, manifest.segments + nflushed,
			manifest.nsegments * sizeof(LogSegment));
	memset(manifest.segments + manifest.nsegments, 0, nflushed * sizeof(LogSegment));
	if (result->run.nentries > 0)
		manifest.runs[manifest.nruns++] = result->run;
	manifest.unfinished[OUTPUT_FLUSH] = (Stream) {0};
	manifest.flushes++;

	edit_begin(tree->relation);
	manifest_commit(buffer, &manifest, EDIT_INSTALL, result->conflict_xid);
}

static FlushResult
flush_locked(const Tree *tree, Upkeep *upkeep)
{
	Manifest inputs;
	Rewritten result;
	bool oldest;

	space_release(tree, OUTPUT_FLUSH);
	manifest_read(tree->relation, tree->manifest_block, &inputs);
	inputs.nsegments = manifest_sealed_segments(&inputs);
	if (inputs.nsegments == 0)
		return FLUSH_DONE;
	if (inputs.nruns == MAX_RUNS)
		return FLUSH_NEEDS_COMPACTION;

	oldest = inputs.nruns == 0;
	inputs.nruns = 0;
	inputs.deletions = (Deletions) {0};
	if (!rewrite_sources(tree, &inputs, oldest, NULL, OUTPUT_FLUSH, upkeep, &result))
	{
		space_release(tree, OUTPUT_FLUSH);
		return FLUSH_ABANDONED;
	}

	install_run(tree, &result, inputs.nsegments);
	for (int i = 0; i < inputs.nsegments; i++)
		memtable_discard(tree, &inputs.segments[i].stream);
	upkeep->flushes++;
	return FLUSH_DONE;
}

FlushResult
flush_sealed_segments(const Tree *tree, Upkeep *upkeep)
{
	FlushResult result;

	file_lock(tree->relation, tree->manifest_block, LOCK_FLUSH);
	result = flush_locked(tree, upkeep);
	file_unlock(tree->relation, tree->manifest_block, LOCK_FLUSH);
	return result;
}

static Run
write_nodes(const Tree *tree, MemtableNode *const *nodes, uint32 count)
{
	RunWriter *writer = run_writer_create(tree, OUTPUT_FLUSH, 0, count);
	int natts = nodes[0]->natts;
	Entry entry = {.natts = natts, .values = palloc(natts * sizeof(Datum)), .nulls = palloc(natts)};
	Vector *vectors = palloc(natts * sizeof(Vector));
	Run run;

	for (int i = 0; i < natts; i++)
		vectors[i] = (Vector) {entry.values + i, entry.nulls + i};
	for (uint32 i = 0; i < count; i++)
	{
		if (i + PREFETCH_DISTANCE < count)
			node_prefetch(nodes[i + PREFETCH_DISTANCE]);
		if (i > 0 && position_compare(entry.position, node_position(nodes[i])) == 0)
			continue;
		entry.position = node_position(nodes[i]);
		node_read_values(nodes[i], vectors, 0);
		run_writer_add(writer, &entry, false);
	}
	run = run_writer_finish(writer);
	run.net_rows = (int64) run.nentries;
	return run;
}

void
flush_nodes(const Tree *tree, MemtableNode *const *nodes, uint32 count)
{
	Upkeep upkeep = {.horizon = FirstNormalTransactionId};
	Manifest manifest;

	for (;;)
	{
		file_lock(tree->relation, tree->manifest_block, LOCK_FLUSH);
		manifest_read(tree->relation, tree->manifest_block, &manifest);
		if (manifest.nruns < MAX_RUNS)
			break;
		file_unlock(tree->relation, tree->manifest_block, LOCK_FLUSH);
		compact_as_due(tree, &upkeep);
	}
	space_release(tree, OUTPUT_FLUSH);
	install_run(tree, &(Rewritten) {write_nodes(tree, nodes, count)}, 0);
	file_unlock(tree->relation, tree->manifest_block, LOCK_FLUSH);
	compact_as_due(tree, &upkeep);
}
