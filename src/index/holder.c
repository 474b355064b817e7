/*
 * holder.c
 *	  Finds the row that has a key of a unique index.
 */
#include "postgres.h"

#include "index/holder.h"
#include "index/secondary.h"
#include "table/key_types.h"
#include "table/probe.h"

typedef struct Versions
{
	List *positions; /* newest first */
	TransactionId running_writer;
} Versions;

/* With "current_only", those that the row has now or may have once its writer ends. */
static Versions
read_versions(Relation relation, const Position *row, bool current_only)
{
	WideTable *table = wide_table_get(relation);
	Versions versions = {0};
	Merge *merge;

	if (!ring_is_stored(table->ring))
		return versions;
	merge = probe_seek(table, row, position_chain_length(row), false);
	while (merge_next(merge))
	{
		WriterState state;

		if (merge_kind(merge) == ENTRY_LOCK)
			continue;
		state = writer_state(merge_xid(merge));
		if (state == WRITER_ABORTED)
			continue;
		if (kind_is_version(merge_kind(merge)))
			versions.positions = lappend(versions.positions, position_copy(merge_position(merge)));
		if (state == WRITER_RUNNING && !TransactionIdIsValid(versions.running_writer))
			versions.running_writer = merge_xid(merge);
		if (state != WRITER_RUNNING && current_only)
			break;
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

bool
index_entry_is_needed(IndexState *state, const Position *entry, const Position *row)
{
	return find_version_for(state, entry, read_versions(state->table, row, false).positions) !=
		   NULL;
}

Holder
holder_find(IndexState *state, const Position *entry, int key_length, const Position *except)
{
	KeySlice slice = position_slice(entry, key_length);
	Reader *reader = &state->reader;
	Tree tree;

	if (!index_state_find_ring(state))
		return (Holder){0};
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
			return (Holder){version, versions.running_writer};
	}
	return (Holder){0};
}

Position *
position_of_index_values(const KeyLayout *layout, Relation index, const Datum *values,
						 const bool *nulls)
{
	Datum key[MAX_KEY_COLUMNS];
	bool key_nulls[MAX_KEY_COLUMNS];
	PositionBuilder builder;

	for (int i = 0; i < layout->ncolumns; i++)
	{
		int column = secondary_column_of(index, layout->columns[i].attnum);

		key[i] = values[column];
		key_nulls[i] = nulls[column];
		if (!nulls[column] && key_kind_is_varlena(layout->columns[i].kind))
			key[i] = PointerGetDatum(PG_DETOAST_DATUM_PACKED(values[column]));
	}
	position_builder_init(&builder, layout);
	return position_build(&builder, key, key_nulls, 0);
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
		return (Holder){0};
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
