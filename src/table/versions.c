/*
 * versions.c
 *	  Visits every row version that some snapshot may see.
 */
#include "postgres.h"

#include "access/transam.h"

#include "lsm/merge.h"
#include "mvcc/visibility.h"
#include "table/row.h"
#include "table/versions.h"

typedef struct Visit
{
	TransactionId horizon;
	const ColumnSet *columns;
	TupleTableSlot *slot;
	VersionVisitor visit;
	void *argument;
	double dead;
} Visit;

static Stamp
settle(Stamp stamp, TransactionId horizon)
{
	return TransactionIdPrecedes(stamp.xid, horizon) ? (Stamp) {.exists = true} : stamp;
}

static void
visit_tree(Visit *visit, const Tree *tree)
{
	Merge *merge = merge_create(NULL);
	Stamp newer = {0};

	merge_seek(merge, tree, &WHOLE_RING, false);
	while (merge_next(merge))
	{
		Stamp stamp = {true, merge_xid(merge), merge_cid(merge)};
		bool is_version = kind_is_version(merge_kind(merge));
		const Deletion *deletion;
		WriterState state;

		if (merge->starts_chain)
			newer.exists = false;
		if (merge_kind(merge) == ENTRY_LOCK)
			continue;

		deletion = newer.exists ? NULL : merge_deletion(merge, &state);
		if (deletion != NULL)
			newer = settle((Stamp) {true, deletion->xid, deletion->cid}, visit->horizon);
		if ((newer.exists && !TransactionIdIsValid(newer.xid)) ||
			writer_state(stamp.xid) == WRITER_ABORTED)
		{
			visit->dead += is_version;
			continue;
		}

		stamp = settle(stamp, visit->horizon);
		if (is_version && merge_load(merge, visit->columns))
		{
			row_store(visit->slot, tree->relation, merge->block, merge->row, visit->columns);
			visit->visit(&(StoredVersion) {visit->slot, merge_position(merge), stamp, newer},
						 visit->argument);
		}
		newer = stamp;
	}
	merge_destroy(merge);
}

double
table_visit_versions(Relation relation, TransactionId horizon, const bool *wanted,
					 VersionVisitor visitor, void *argument)
{
	const Ring *ring = wide_table_get(relation)->ring;
	Visit visit = {horizon, column_set_create(RelationGetDescr(relation), wanted),
				   ExecStoreAllNullTuple(table_slot_create(relation, NULL)), visitor, argument};

	for (int range = 0; range < (int) ring->nranges && ring_is_stored(ring); range++)
	{
		Tree tree = ring_tree(relation, ring, range);

		visit_tree(&visit, &tree);
	}
	ExecDropSingleTupleTableSlot(visit.slot);
	return visit.dead;
}
