/*
 * reader.c
 *	  Yields the row versions that a snapshot sees in a slice of one tree.
 *
 * The newest entry of a chain that the snapshot sees, locks aside, says what became of the row.
 */
#include "postgres.h"

#include "lsm/reader.h"
#include "storage/damage.h"

/* Past so many entries of one chain, a seek is cheaper than going on through it. */
#define LONG_CHAIN 16

void
reader_init(Reader *reader, Relation relation, Snapshot snapshot, const ColumnSet *columns)
{
	*reader = (Reader) {.merge = merge_create(NULL),
						.viewpoint = {.relation = relation, .snapshot = snapshot},
						.columns = columns};
	key_buffer_init(&reader->chain);
	key_buffer_init(&reader->low);
}

void
reader_seek(Reader *reader, const Tree *tree, const KeySlice *slice, bool backward)
{
	reader->backward = backward;
	reader->turned = false;
	if (backward)
	{
		reader->slice.low = key_cut_save(&reader->low, slice->low);
		reader->slice.partition_length = slice->partition_length;
	}
	merge_seek(reader->merge, tree, slice, backward);
}

static bool
sees_deletion(Reader *reader)
{
	Merge *merge = reader->merge;
	const Deletion *deletion;
	int next = 0;

	while (
		(deletion = deletion_list_next_covering(&merge->deletions, merge_position(merge), &next)))
	{
		if (viewpoint_sees(&reader->viewpoint, deletion->xid, deletion->cid, ENTRY_DELETE))
			return true;
	}
	return false;
}

static inline bool
judge_current(Reader *reader)
{
	const Merge *merge = reader->merge;
	bool seen =
		viewpoint_sees(&reader->viewpoint, merge_xid(merge), merge_cid(merge), merge_kind(merge));

	reader->deleted = seen && merge->deletions.count > 0 && sees_deletion(reader);
	return seen;
}

void
reader_report_unfrozen(const Reader *reader)
{
	const Tree *tree = &reader->merge->query.tree;

	report_damage(tree->relation, tree->manifest_block,
				  "The range has an entry that should have been frozen long ago.");
}

/* The entry has by now been frozen, or dropped. */
static bool
judge_again(Reader *reader)
{
	bool seen;

	reader->viewpoint.outdated = false;
	seen = merge_refresh(reader->merge) && judge_current(reader);
	if (reader->viewpoint.outdated)
		reader_report_unfrozen(reader);
	return seen;
}

static inline bool
sees_current(Reader *reader)
{
	bool seen = merge_kind(reader->merge) != ENTRY_LOCK && judge_current(reader);

	return unlikely(reader->viewpoint.outdated) ? judge_again(reader) : seen;
}

/* Takes the entry that decides a chain. True if it is a row to return. */
static inline bool
accept_current(Reader *reader)
{
	Merge *merge = reader->merge;

	if (kind_is_version(merge_kind(merge)) && !reader->deleted)
		return merge_load(merge, reader->columns);
	merge->query.counters.tombstones++;
	return false;
}

static bool
next_forward(Reader *reader)
{
	Merge *merge = reader->merge;
	Snapshot snapshot = reader->viewpoint.snapshot;
	int hidden = 0;

	while (merge_next(merge))
	{
		if (merge->starts_chain)
		{
			reader->chain_decided = false;
			hidden = 0;
			if (snapshot->snapshot_type == SNAPSHOT_DIRTY)
				snapshot->xmin = snapshot->xmax = snapshot->speculativeToken = 0;
		}

		if (!reader->chain_decided && sees_current(reader))
		{
			reader->chain_decided = true;
			if (merge->nwaiting > 0)
				merge_forgo_chain(merge);
			if (accept_current(reader))
				return true;
			continue;
		}
		merge->query.counters.hidden_versions++;
		if (reader->chain_decided && ++hidden == LONG_CHAIN)
			merge_skip_prefix(merge, position_chain_length(merge_position(merge)));
	}
	return false;
}

/* Reads the saved chain from its newest entry. */
static bool
turn_and_read_chain(Reader *reader)
{
	const Position *position = (const Position *) reader->chain.data;
	KeySlice chain = position_slice(position, position_chain_length(position));
	Tree tree = reader->merge->query.tree;

	reader->turned = true;
	reader->slice.high = chain.low;
	merge_seek(reader->merge, &tree, &chain, false);
	return next_forward(reader);
}

/*
 * Backward, a chain comes oldest first. Its newest entry usually decides it and is soon reached;
 * if not, the reader turns around.
 */
static bool
decide_backward(Reader *reader)
{
	Merge *merge = reader->merge;

	if (merge_at_newest(merge))
		return sees_current(reader) && accept_current(reader);

	position_save(&reader->chain, merge_position(merge));
	for (int length = 1; length < LONG_CHAIN; length++)
	{
		if (!merge_next(merge) || merge->starts_chain)
			break;
		merge->query.counters.hidden_versions++;
		if (!merge_at_newest(merge))
			continue;
		if (sees_current(reader))
			return accept_current(reader);
		break;
	}
	return turn_and_read_chain(reader);
}

static bool
next_backward(Reader *reader)
{
	Merge *merge = reader->merge;

	for (;;)
	{
		if (reader->turned)
		{
			Tree tree = merge->query.tree;

			reader->turned = false;
			merge_seek(merge, &tree, &reader->slice, true);
		}
		if (!merge_next(merge))
			return false;

		/* Otherwise the entry came after its chain was decided, and so after the snapshot. */
		if (merge->starts_chain && decide_backward(reader))
			return true;
	}
}

bool
reader_next(Reader *reader)
{
	return reader->backward ? next_backward(reader) : next_forward(reader);
}

void
reader_skip_partition(Reader *reader)
{
	int length = merge_position(reader->merge)->partition_length;

	if (reader->turned)
		reader->slice.high.length = length;
	else
		merge_skip_prefix(reader->merge, length);
}
