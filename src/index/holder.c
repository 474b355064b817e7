/*
 * holder.c
 *	  Finds the row that has a key of a unique index.
 */
#include "postgres.h"

#include "index/holder.h"
#include "index/secondary.h"
#include "table/probe.h"
#include "table/row.h"

typedef struct Versions
{
	List *positions; /* newest first */
	TransactionId running_writer;
	bool has_dead; /* versions that no snapshot here sees, which are not listed */
} Versions;

/* With "current_only", those that the row has now or may have once its writer ends. */
static Versions
read_versions(Relation relation, const Position *row, bool current_only)
{
	WideTable *table = wide_table_get(relation);
	Versions versions = {0};
	bool rest_is_dead = false;
	Merge *merge;

	if (!ring_is_stored(table->ring))
		return versions;
	merge = probe_seek(table, row, position_chain_length(row), false);
	while (!versions.has_dead && merge_next(merge))
	{
		bool is_version = kind_is_version(merge_kind(merge));
		WriterState state;

		if (merge_kind(merge) == ENTRY_LOCK)
			continue;
		state = writer_state(merge_xid(merge));
		if (state == WRITER_ABORTED)
			continue;

		/* No range tombstone is written while the table has an index, so its writer has ended. */
		if (current_only && merge_deletion(merge, &(WriterState) {0}) != NULL)
			break;

		versions.has_dead = is_version && rest_is_dead;
		if (is_version && !rest_is_dead)
			versions.positions = lappend(versions.positions, position_copy(merge_position(merge)));
		if (state == WRITER_RUNNING && !TransactionIdIsValid(versions.running_writer))
			versions.running_writer = merge_xid(merge);
		if (state != WRITER_RUNNING && current_only)
			break;
		rest_is_dead |=
			state == WRITER_COMMITTED && writer_is_seen_by_all(relation, merge_xid(merge));
	}
	return versions;
}

static Position *
find_version_for(IndexState *state, const Position *entry, List *versions)
{
	ListCell *cell;

	foreach(cell, versions)
	{
		if (index_state_evaluate_version(state, lfirst(cell)) &&
			index_entry_is_current(state, entry, lfirst(cell)))
			return lfirst(cell);
	}
	return NULL;
}

/*
 * A standby may still see a dead version. Neither that nor an uncommitted one is evaluated, since
 * the index's expressions may never have accepted it.
 */
static bool
may_have_version_for(IndexState *state, const Position *entry, const Position *row)
{
	Versions versions = read_versions(state->table, row, false);

	return versions.has_dead || TransactionIdIsValid(versions.running_writer) ||
		   find_version_for(state, entry, versions.positions) != NULL;
}

static uint64
count_rewrites(Relation relation, const Position *row)
{
	const Ring *ring = wide_table_get(relation)->ring;
	Manifest manifest;

	ring_read_manifest(relation, ring, ring_find_key(ring, row->data, row->length), &manifest);
	return manifest.flushes + manifest.compactions;
}

/* VACUUM holds back no horizon, so a version can give way to an unseen one while it looks. */
bool
index_entry_is_needed(IndexState *state, const Position *entry, const Position *row)
{
	uint64 rewrites = count_rewrites(state->table, row);

	return may_have_version_for(state, entry, row) || count_rewrites(state->table, row) != rewrites;
}

Holder
holder_find(IndexState *state, const Position *entry, int key_length, const Position *except)
{
	KeySlice slice = position_slice(entry, key_length);
	Reader *reader = &state->reader;
	Tree tree;

	if (!index_state_find_ring(state))
		return (Holder) {0};
	tree = wide_table_tree_of(&state->storage, entry);
	reader_seek(reader, &tree, &slice, false);
	while (reader_next(reader))
	{
		const Position *row = index_entry_row(index_reader_last_column(state, reader));
		Versions versions;
		Position *version;

		if (except != NULL && positions_share_chain(row, except))
			continue;
		versions = read_versions(state->table, row, true);
		version = find_version_for(state, merge_position(reader->merge), versions.positions);
		if (version != NULL)
			return (Holder) {version, versions.running_writer};
	}
	return (Holder) {0};
}

Position *
position_of_index_values(const KeyLayout *layout, Relation index, const Datum *values,
						 const bool *nulls)
{
	Datum key[MAX_KEY_COLUMNS];
	bool key_nulls[MAX_KEY_COLUMNS];

	for (int i = 0; i < layout->ncolumns; i++)
	{
		int column = secondary_column_of(index, layout->columns[i].attnum);

		key[i] = values[column];
		key_nulls[i] = nulls[column];
	}
	return position_of_key(layout, key, key_nulls);
}

/* A position in the partition that these values imply, which is all that places a local entry. */
static Position *
stand_in_row(IndexState *state, const Datum *values, const bool *nulls)
{
	KeyLayout layout = {0};

	if (!secondary_is_global(state->storage.ring))
		layout = wide_table_get(state->table)->ring->layout;
	layout.ncolumns = layout.npartition;
	return position_of_index_values(&layout, state->storage.relation, values, nulls);
}

Holder
holder_find_by_values(IndexState *state, const Datum *values, const bool *nulls)
{
	Entry entry;

	if (!index_state_find_ring(state))
		return (Holder) {0};
	entry = index_entry_create(state, values, nulls, stand_in_row(state, values, nulls));
	return holder_find(state, entry.position,
					   index_entry_key_length(state, entry.position, entry.values[entry.natts - 1]),
					   NULL);
}

bool
index_values_must_differ(const IndexState *state, const bool *nulls)
{
	const IndexInfo *info = state->info;

	return info->ii_NullsNotDistinct || memchr(nulls, true, info->ii_NumIndexKeyAttrs) == NULL;
}
