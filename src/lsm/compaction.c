/*
 * compaction.c
 *	  Chooses runs to merge, and puts the result in their place.
 *
 * Runs of like size are merged four at a time, so a row is rewritten once each time its range
 * grows fourfold, and a read meets up to three runs of each size. When overwrites and deletes have
 * made a third of the tree garbage, all runs are merged. Only neighbors in age are ever merged,
 * which is what lets a tombstone be dropped safely.
 */
#include "postgres.h"

#include "access/transam.h"

#include "lsm/compaction.h"
#include "lsm/space.h"
#include "storage/file.h"

#define FAN_IN 4

/* While there are fewer runs than the second, this many that continue a load count as one. */
#define LOAD_RUNS_EACH 3
#define PATIENT_RUNS 12

/* With this many runs, the smallest neighbors are merged whatever their sizes. */
#define CROWDED_RUNS 14

/* All runs are merged when one entry in so many is garbage. */
#define GARBAGE_SHARE 3
#define GARBAGE_SHARE_FOR_VACUUM 10

typedef struct Choice
{
	int first;
	int count; /* 0 for none */
} Choice;

typedef Choice (*Chooser)(const Tree *tree, const Manifest *manifest, TransactionId horizon);

static bool
is_much_garbage(const Tree *tree, const Manifest *manifest, TransactionId horizon, int share)
{
	Purge purge = purge_plan(manifest, horizon);
	uint64 garbage = purge_rows(tree, manifest, &purge);
	uint64 nentries = 0;

	/* Garbage that a snapshot may still need would only be copied, again and again. */
	for (const Run *run = manifest->runs; run < manifest->runs + manifest->nruns; run++)
	{
		nentries += run->nentries;
		if (TransactionIdPrecedes(run->newest_xid, horizon))
			garbage += run->garbage;
	}
	return garbage > 0 && garbage * share >= nentries;
}

/* The longest stretch ending at "last" in which no run is much larger than those after it. */
static Choice
tier_ending_at(const Manifest *manifest, int last)
{
	uint64 newer = manifest->runs[last].nentries;
	int first = last;

	while (first > 0 && manifest->runs[first - 1].nentries <= newer + newer / 2)
		newer += manifest->runs[--first].nentries;

	/* A run that is half of the whole belongs to the next tier. */
	while (first < last && manifest->runs[first].nentries * 2 > newer)
		newer -= manifest->runs[first++].nentries;
	return (Choice) {first, last - first + 1};
}

static Choice
smallest_neighbors(const Manifest *manifest)
{
	Choice choice = {0, FAN_IN};
	uint64 least = PG_UINT64_MAX;

	for (int first = 0; first + FAN_IN <= manifest->nruns; first++)
	{
		uint64 nentries = 0;

		for (int i = first; i < first + FAN_IN; i++)
			nentries += manifest->runs[i].nentries;
		if (nentries < least)
		{
			least = nentries;
			choice.first = first;
		}
	}
	return choice;
}

/* A load's runs cannot be frozen until it ends, and VACUUM then merges them as it does that. */
static bool
is_worth_merging(const Manifest *manifest, Choice choice)
{
	int continuing = 0;

	for (int i = choice.first + 1; i < choice.first + choice.count; i++)
		continuing += manifest->nruns < PATIENT_RUNS &&
					  TransactionIdIsValid(manifest->runs[i].oldest_xid) &&
					  manifest->runs[i].oldest_xid == manifest->runs[i - 1].oldest_xid;
	return choice.count - continuing + continuing / LOAD_RUNS_EACH >= FAN_IN;
}

static Choice
choose_due(const Tree *tree, const Manifest *manifest, TransactionId horizon)
{
	if (is_much_garbage(tree, manifest, horizon, GARBAGE_SHARE))
		return (Choice) {0, manifest->nruns};

	for (int last = manifest->nruns - 1; last >= FAN_IN - 1; last--)
	{
		Choice choice = tier_ending_at(manifest, last);

		if (is_worth_merging(manifest, choice))
			return choice;
	}
	return manifest->nruns >= CROWDED_RUNS ? smallest_neighbors(manifest) : (Choice) {0};
}

static bool
needs_freezing(const Run *run, TransactionId horizon)
{
	return TransactionIdIsValid(run->oldest_xid) && TransactionIdPrecedes(run->oldest_xid, horizon);
}

/*
 * Runs that need it and lie together are merged too, as they are rewritten anyway. If they are most
 * of the tree, as after a load, so is the rest, which leaves reads one run to ask.
 */
static Choice
choose_unfrozen(const Tree *tree, const Manifest *manifest, TransactionId horizon)
{
	Choice choice = {0};
	uint64 chosen = 0;

	if (is_much_garbage(tree, manifest, horizon, GARBAGE_SHARE_FOR_VACUUM))
		return (Choice) {0, manifest->nruns};

	while (choice.first < manifest->nruns &&
		   !needs_freezing(&manifest->runs[choice.first], horizon))
		choice.first++;
	while (choice.first + choice.count < manifest->nruns &&
		   needs_freezing(&manifest->runs[choice.first + choice.count], horizon))
		chosen += manifest->runs[choice.first + choice.count++].nentries;
	return chosen * 2 > manifest_entries(manifest) ? (Choice) {0, manifest->nruns} : choice;
}

static void
install_run(const Tree *tree, const Manifest *inputs, const Rewritten *result)
{
	Manifest manifest;
	Buffer buffer = manifest_lock(tree, &manifest);
	int first = manifest_find_run(&manifest, inputs->runs[0].stream.id);
	int nnewer = manifest.nruns - first - inputs->nruns;
	int nwritten = result->run.nentries > 0;

	manifest.runs[first] = result->run;
	memmove(manifest.runs + first + nwritten, manifest.runs + first + inputs->nruns,
			nnewer * sizeof(Run));
	manifest.nruns = first + nwritten + nnewer;
	manifest.unfinished[OUTPUT_COMPACTION] = (Stream) {0};
	manifest.compactions++;

	edit_begin(tree->relation);
	manifest_commit(buffer, &manifest, EDIT_INSTALL, result->conflict_xid);
}

static bool
merge_runs(const Tree *tree, const Manifest *manifest, Choice choice, Upkeep *upkeep)
{
	Manifest inputs = {.nruns = choice.count};
	bool purges = choice.count == manifest->nruns && manifest->deletions.count > 0;
	Purge purge = purge_plan(manifest, upkeep->horizon);
	Rewritten result;

	if (purges)
		inputs.deletions = manifest->deletions;
	memcpy(inputs.runs, manifest->runs + choice.first, choice.count * sizeof(Run));
	if (!rewrite_sources(tree, &inputs, choice.first == 0, &purge, OUTPUT_COMPACTION, upkeep,
						 &result))
		return false;
	install_run(tree, &inputs, &result);
	if (purges)
		deletions_rewrite(tree, &purge);
	upkeep->compactions++;
	return true;
}

/* With no runs, there is nothing left for those that are due to cover. */
static void
freeze_deletions(const Tree *tree, TransactionId horizon)
{
	Manifest manifest;
	Purge purge = {horizon};

	manifest_read(tree->relation, tree->manifest_block, &manifest);
	if (manifest.nruns == 0)
		purge = purge_plan(&manifest, horizon);
	deletions_rewrite(tree, &purge);
}

bool
compaction_lock(const Tree *tree, const Upkeep *upkeep)
{
	if (upkeep->poll != NULL)
		return file_try_lock(tree->relation, tree->manifest_block, LOCK_COMPACT);
	file_lock(tree->relation, tree->manifest_block, LOCK_COMPACT);
	return true;
}

bool
compaction_is_urgent(const Tree *tree)
{
	Manifest manifest;

	manifest_read(tree->relation, tree->manifest_block, &manifest);
	return manifest.nruns >= PATIENT_RUNS;
}

static bool
compact(const Tree *tree, Upkeep *upkeep, Chooser choose, int most_rounds)
{
	bool finished = true;

	if (!compaction_lock(tree, upkeep))
		return false;
	space_release(tree, OUTPUT_COMPACTION);
	for (int round = 0; round < most_rounds && finished; round++)
	{
		Manifest manifest;
		Choice choice;

		manifest_read(tree->relation, tree->manifest_block, &manifest);
		choice = choose(tree, &manifest, upkeep->horizon);
		if (choice.count == 0)
			break;
		finished = merge_runs(tree, &manifest, choice, upkeep);
	}
	if (!finished)
		space_release(tree, OUTPUT_COMPACTION);
	else if (choose != choose_due)
		freeze_deletions(tree, upkeep->horizon);
	file_unlock(tree->relation, tree->manifest_block, LOCK_COMPACT);
	return finished;
}

static Choice
choose_all(const Tree *tree, const Manifest *manifest, TransactionId horizon)
{
	return (Choice) {0, manifest->nruns};
}

/* MAX_RUNS rounds settle any tree that is left alone, and bound the work on one that is not. */
bool
compact_as_due(const Tree *tree, Upkeep *upkeep)
{
	return compact(tree, upkeep, choose_due, MAX_RUNS);
}

bool
compact_fully(const Tree *tree, Upkeep *upkeep)
{
	return compact(tree, upkeep, choose_all, 1);
}

bool
compact_to_freeze(const Tree *tree, Upkeep *upkeep)
{
	return compact(tree, upkeep, choose_unfrozen, MAX_RUNS);
}
