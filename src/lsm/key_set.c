/*
 * key_set.c
 *	  The hashes of a log segment's keys, in an open-addressed table.
 *
 * One half of a hash picks the slot and the other is stored, so a new key is mistaken for an old
 * one about once in a billion.
 */
#include "postgres.h"

#include "lsm/key_set.h"
#include "lsm/skiplist.h"

#define SLOTS_PER_CHUNK (POOL_CHUNK_BYTES / sizeof(uint32))

static inline uint32
home_of(const KeySet *set, uint64 hash)
{
	return (uint32) (((hash >> 32) * set->nslots) >> 32);
}

/* Never 0, which marks a free slot. */
static inline uint32
fingerprint_of(uint64 hash)
{
	return (uint32) hash | 1;
}

static inline uint32 *
slot_at(const KeySet *set, uint32 number)
{
	return pool_element(set->slots, number, sizeof(uint32));
}

/* The slot that has the hash, or else the free one for it. */
static inline uint32 *
find_slot(const KeySet *set, uint64 hash)
{
	for (uint32 number = home_of(set, hash);; number = number + 1 < set->nslots ? number + 1 : 0)
	{
		uint32 *slot = slot_at(set, number);

		if (*slot == 0 || *slot == fingerprint_of(hash))
			return slot;
	}
}

static inline void
add_hash(KeySet *set, uint64 hash)
{
	*find_slot(set, hash) = fingerprint_of(hash);
	set->count++;
}

bool
key_set_create(Memtable *memtable, uint64 capacity)
{
	MemtableContents *contents = &memtable->contents;
	uint32 nchunks =
		Min(2 * Max(capacity, contents->nnodes) / SLOTS_PER_CHUNK + 1, MAX_ARRAY_CHUNKS);
	KeySet set = {.log_offset = contents->log_offset,
				  .nslots = nchunks * SLOTS_PER_CHUNK,
				  .slots = pool_allocate_array(memtable, nchunks)};

	if (set.slots == 0)
		return false;
	for (const MemtableNode *node = NULL; (node = skiplist_next(memtable, node)) != NULL;)
		add_hash(&set, position_key_hash(node_position(node)));
	contents->keys = set;
	return true;
}

bool
key_set_add(Memtable *memtable, const Entry *entries, int nentries)
{
	MemtableContents *contents = &memtable->contents;
	uint64 hashes[MAX_BLOCK_ENTRIES];

	if (contents->keys.count + nentries > contents->keys.nslots / 4 * 3)
		return false;
	for (int i = 0; i < nentries; i++)
	{
		hashes[i] = position_key_hash(entries[i].position);
		key_set_prefetch(memtable, hashes[i]);
		clustering_bounds_add(&contents->bounds, entries[i].position);
	}
	for (int i = 0; i < nentries; i++)
		add_hash(&contents->keys, hashes[i]);
	return true;
}

void
key_set_prefetch(const Memtable *memtable, uint64 hash)
{
	const KeySet *set = &memtable->contents.keys;

	__builtin_prefetch(slot_at(set, home_of(set, hash)));
}

bool
key_set_may_hold(const Memtable *memtable, uint64 hash)
{
	return *find_slot(&memtable->contents.keys, hash) != 0;
}
