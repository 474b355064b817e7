/*
 * predicate.c
 *	  SERIALIZABLE's predicate locks, by partition.
 *
 * A partition is locked as if it were a page, numbered by its token. That covers the rows that it
 * does not have yet, and PostgreSQL promotes many such locks to one on the table.
 */
#include "postgres.h"

#include "access/xact.h"
#include "storage/predicate.h"

#include "mvcc/predicate.h"

static BlockNumber
page_of_partition(const char *key)
{
	return (BlockNumber) ((uint64) key_read_token(key) % MaxBlockNumber);
}

void
predicate_lock_slice(Relation relation, const KeySlice *slice, Snapshot snapshot)
{
	if (!IsolationIsSerializable())
		return;
	if (slice->partition_length > 0)
		PredicateLockPage(relation, page_of_partition(slice->low.prefix), snapshot);
	else
		PredicateLockRelation(relation, snapshot);
}

void
predicate_check_partition(Relation relation, const char *key)
{
	CheckForSerializableConflictIn(relation, NULL, page_of_partition(key));
}

void
predicate_check_write(Relation relation, const Entry *entries, int nentries)
{
	for (int i = 0; i < nentries && IsolationIsSerializable(); i++)
	{
		const char *key = entries[i].position->data;

		if (entries[i].kind != ENTRY_LOCK &&
			(i == 0 || memcmp(key, entries[i - 1].position->data, TOKEN_BYTES) != 0))
			predicate_check_partition(relation, key);
	}
}
