/*
 * groups.c
 *	  Sorts the rows of batches into groups.
 *
 * Decoding gives repeated values the same Datum. So most rows are placed by comparing Datums, with
 * the row before or with one that was met lately, and only the others need the hash table.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "aggregate/groups.h"
#include "format/chunk.h"

#define RECENT_BITS 8
#define STREAK_STRIDE 32

typedef struct KeyType
{
	int16 length;
	bool by_value;
} KeyType;

struct Groups
{
	int nkeys;
	KeyType *types;
	GroupRow sought; /* has keys only */
	const Transition *transitions;
	int ntransitions;

	MemoryContext context;
	struct group_hash *table; /* NULL until there is a group with keys */
	List *list;
};

typedef struct GroupSlot
{
	GroupRow group;
	uint32 hash;
	char status;
} GroupSlot;

static inline uint32
hash_key(KeyType type, Datum value)
{
	if (type.by_value)
		return (uint32) ((value * HASH_MULTIPLIER) >> 32);
	if (type.length >= (int) sizeof(uint64))
		return (uint32) key_bytes_hash(DatumGetPointer(value), type.length);
	return datum_image_hash(value, false, type.length);
}

static uint32
hash_keys(const Groups *groups, const NullableDatum *keys)
{
	uint32 hash = 0;

	for (int i = 0; i < groups->nkeys; i++)
	{
		KeyType type = groups->types[i];

		if (keys[i].isnull)
			continue;
		hash = hash_combine(hash, hash_key(type, keys[i].value));
	}
	return murmurhash32(hash);
}

static bool
keys_are_equal(const Groups *groups, const NullableDatum *a, const NullableDatum *b)
{
	for (int i = 0; i < groups->nkeys; i++)
	{
		KeyType type = groups->types[i];

		if (a[i].isnull != b[i].isnull ||
			(!a[i].isnull && a[i].value != b[i].value &&
			 (type.by_value || !datum_image_eq(a[i].value, b[i].value, false, type.length))))
			return false;
	}
	return true;
}

#define SH_PREFIX group
#define SH_ELEMENT_TYPE GroupSlot
#define SH_KEY_TYPE GroupRow
#define SH_KEY group
#define SH_HASH_KEY(table, key) hash_keys((table)->private_data, key)
#define SH_EQUAL(table, a, b) keys_are_equal((table)->private_data, a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, element) ((element)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

Groups *
groups_create(List *keys, const Transition *transitions, int ntransitions, MemoryContext context)
{
	Groups *groups = palloc(sizeof(Groups));
	int nkeys = list_length(keys);

	*groups = (Groups) {nkeys,
						palloc(nkeys * sizeof(KeyType)),
						palloc(nkeys * sizeof(NullableDatum)),
						transitions,
						ntransitions,
						context};
	for (int i = 0; i < nkeys; i++)
		get_typlenbyval(exprType(list_nth(keys, i)), &groups->types[i].length,
						&groups->types[i].by_value);
	return groups;
}

void
groups_reset(Groups *groups)
{
	MemoryContextReset(groups->context);
	groups->table = NULL;
	groups->list = NIL;
}

static GroupRow
add_sought_group(Groups *groups)
{
	MemoryContext caller = MemoryContextSwitchTo(groups->context);
	GroupRow group = palloc((groups->nkeys + groups->ntransitions) * sizeof(NullableDatum));

	for (int i = 0; i < groups->nkeys; i++)
	{
		group[i] = groups->sought[i];
		if (!group[i].isnull)
			group[i].value =
				datumCopy(group[i].value, groups->types[i].by_value, groups->types[i].length);
	}
	for (int i = 0; i < groups->ntransitions; i++)
		group[groups->nkeys + i] = transition_begin(&groups->transitions[i]);
	groups->list = lappend(groups->list, group);
	MemoryContextSwitchTo(caller);
	return group;
}

static GroupRow
find_group(Groups *groups, const Vector *keys, int row)
{
	GroupSlot *slot;
	bool found;

	for (int i = 0; i < groups->nkeys; i++)
		groups->sought[i] = (NullableDatum) {keys[i].values[row], keys[i].nulls[row]};
	if (groups->table == NULL)
		groups->table = group_create(groups->context, 16, groups);
	slot = group_insert(groups->table, groups->sought, &found);
	if (!found)
		slot->group = add_sought_group(groups);
	return slot->group;
}

static inline bool
rows_match(const Vector *keys, int nkeys, int row, int other)
{
	for (int i = 0; i < nkeys; i++)
		if (keys[i].values[row] != keys[i].values[other] ||
			keys[i].nulls[row] != keys[i].nulls[other])
			return false;
	return true;
}

/* Each key can only bring the end nearer. */
static inline int
end_of_streak(const Vector *keys, int nkeys, int row, int nrows)
{
	int end = row + 1;

	if (end == nrows || !rows_match(keys, nkeys, row, end))
		return end;
	for (int i = 0; i < nkeys; i++, nrows = end)
	{
		const Datum *values = keys[i].values;
		const bool *other = memchr(keys[i].nulls + row, !keys[i].nulls[row], nrows - row);

		if (other != NULL)
			nrows = (int) (other - keys[i].nulls);
		end = row + 1;
		while (end + STREAK_STRIDE <= nrows &&
			   memcmp(values + end, values + end - 1, STREAK_STRIDE * sizeof(Datum)) == 0)
			end += STREAK_STRIDE;
		while (end < nrows && values[end] == values[row])
			end++;
	}
	return end;
}

int
groups_assign(Groups *groups, const Vector *keys, int nrows, Streak *streaks)
{
	int16 recent[1 << RECENT_BITS]; /* streaks, or -1 */
	int nkeys = groups->nkeys;
	int count = 0;

	if (nkeys == 0)
	{
		streaks[0] =
			(Streak) {groups->list ? linitial(groups->list) : add_sought_group(groups), nrows};
		return 1;
	}

	memset(recent, -1, sizeof(recent));
	for (int row = 0; row < nrows; row = streaks[count++].end)
	{
		uint64 hash = 0;
		int16 *known;

		for (int i = 0; i < nkeys; i++)
			hash = (hash + keys[i].values[row]) * HASH_MULTIPLIER;
		known = &recent[hash >> (64 - RECENT_BITS)];
		if (*known >= 0 && rows_match(keys, nkeys, row, streaks[*known].end - 1))
			streaks[count].group = streaks[*known].group;
		else
			streaks[count].group = find_group(groups, keys, row);
		streaks[count].end = end_of_streak(keys, nkeys, row, nrows);
		*known = (int16) count;
	}
	return count;
}

List *
groups_list(const Groups *groups)
{
	return groups->list;
}
