/*
 * skiplist.c
 *	  Keeps a memtable's nodes in order.
 *
 * Most writes go to one end of a partition, next to the partition's previous write. A small table
 * of "fingers" remembers that node, by token, so that they need no search.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "lsm/skiplist.h"

#define FINGER_SLOTS (POOL_CHUNK_BYTES / sizeof(PoolRef))
#define NODES_BEFORE_FINGERS 512
#define CONCURRENT_SEARCHES 16

/* About as much of a node as a comparison reads. */
#define NODE_HEAD_BYTES 48

static PoolRef
ref_of(const MemtableNode *node)
{
	return node ? (PoolRef) (((const char *) node - pool_memory) / 8) : 0;
}

static PoolRef *
links_of(const Memtable *memtable, MemtableNode *node)
{
	return node ? node->next : (PoolRef *) memtable->contents.head;
}

static inline bool
node_is_below(const MemtableNode *node, const KeyCut *cut)
{
	return position_is_below(node_position(node), cut);
}

/* Fills "path" with the last node below the cut at each level. */
static void
search(const Memtable *memtable, const KeyCut *cut, MemtableNode **path)
{
	MemtableNode *node = NULL;
	const MemtableNode *not_below = NULL;

	for (int level = MAX_NODE_HEIGHT - 1; level >= 0; level--)
	{
		MemtableNode *next;

		while ((next = pool_address(links_of(memtable, node)[level])) != NULL &&
			   next != not_below && node_is_below(next, cut))
			node = next;
		not_below = next;
		path[level] = node;
	}
}

/* The slot that has this token's finger, or else the one to take for it. Each token has two. */
static inline PoolRef *
finger_slot(const Memtable *memtable, const char *key)
{
	PoolRef *fingers = pool_address(memtable->contents.fingers);
	PoolRef *first;
	PoolRef *second;
	uint32 bits;

	memcpy(&bits, key + TOKEN_BYTES - sizeof(bits), sizeof(bits));
	first = &fingers[bits % FINGER_SLOTS];
	second = &fingers[(bits >> 16) % FINGER_SLOTS];
	if (*first == 0 || memcmp(node_position(pool_address(*first))->data, key, TOKEN_BYTES) == 0)
		return first;
	return second;
}

static bool
find_by_finger(const Memtable *memtable, const KeyCut *cut, MemtableNode **below)
{
	MemtableNode *finger;
	MemtableNode *neighbor;

	if (memtable->contents.fingers == 0 || cut->length < TOKEN_BYTES)
		return false;
	finger = pool_address(*finger_slot(memtable, cut->prefix));
	if (finger == NULL || finger->unlinked)
		return false;

	if (node_is_below(finger, cut))
	{
		neighbor = skiplist_next(memtable, finger);
		*below = finger;
		return neighbor == NULL || !node_is_below(neighbor, cut);
	}
	*below = neighbor = skiplist_previous(finger);
	return neighbor == NULL || node_is_below(neighbor, cut);
}

MemtableNode *
skiplist_last_below(const Memtable *memtable, const KeyCut *cut)
{
	MemtableNode *path[MAX_NODE_HEIGHT];

	if (!find_by_finger(memtable, cut, &path[0]))
		search(memtable, cut, path);
	return path[0];
}

/* One of several searches that take turns, so that their cache misses overlap. */
typedef struct Descent
{
	int which;
	int level;
	MemtableNode *below;
	MemtableNode *next; /* the node after that at this level, being fetched */
} Descent;

static void
look_ahead(const Memtable *memtable, Descent *descent)
{
	descent->next = pool_address(links_of(memtable, descent->below)[descent->level]);
	__builtin_prefetch(descent->next);
	__builtin_prefetch((char *) descent->next + NODE_HEAD_BYTES);
}

/* Makes one comparison. False once the search has ended. */
static bool
descend(const Memtable *memtable, const KeyCut *cut, Descent *descent)
{
	const MemtableNode *compared = descent->next;

	if (compared != NULL && node_is_below(compared, cut))
		descent->below = descent->next;
	else
	{
		do
		{
			if (descent->level-- == 0)
				return false;
		} while (links_of(memtable, descent->below)[descent->level] == ref_of(compared));
	}
	look_ahead(memtable, descent);
	return true;
}

void
skiplist_last_below_each(const Memtable *memtable, const KeyCut *cuts, int count,
						 MemtableNode **below)
{
	Descent descents[CONCURRENT_SEARCHES];
	int ndescents = 0;
	int started = 0;

	while (started < count || ndescents > 0)
	{
		for (; started < count && ndescents < CONCURRENT_SEARCHES; started++)
		{
			if (find_by_finger(memtable, &cuts[started], &below[started]))
				continue;
			descents[ndescents] = (Descent){.which = started, .level = MAX_NODE_HEIGHT - 1};
			look_ahead(memtable, &descents[ndescents++]);
		}
		for (int i = ndescents - 1; i >= 0; i--)
		{
			if (descend(memtable, &cuts[descents[i].which], &descents[i]))
				continue;
			below[descents[i].which] = descents[i].below;
			descents[i] = descents[--ndescents];
		}
	}
}

/* Only nodes above the first level need a search, so those are rarer than usual. */
static int
choose_height(uint32 serial)
{
	uint32 bits = murmurhash32(serial + 1);
	int height = 1;

	if (bits % 8 != 0)
		return height;
	bits /= 8;
	for (height++; height < MAX_NODE_HEIGHT && bits % 4 == 0; height++)
		bits /= 4;
	return height;
}

static void
remember_finger(Memtable *memtable, const MemtableNode *node)
{
	if (memtable->contents.fingers != 0)
		*finger_slot(memtable, node_position(node)->data) = ref_of(node);
}

static bool
provide_fingers(Memtable *memtable)
{
	MemtableContents *contents = &memtable->contents;

	if (contents->fingers != 0 || contents->nnodes < NODES_BEFORE_FINGERS)
		return true;
	contents->fingers = pool_allocate(memtable, POOL_CHUNK_BYTES);
	if (contents->fingers == 0)
		return false;
	memset(pool_address(contents->fingers), 0, POOL_CHUNK_BYTES);
	return true;
}

static KeyCut
cut_before(const Position *position)
{
	return (KeyCut){position->data, position->length, false};
}

/* Once one entry has no finger, the rest are searched for together. A result can go out of date. */
static bool
find_with_batch(const Memtable *memtable, SkiplistBatch *batch, int row, MemtableNode **below)
{
	KeyCut cut = cut_before(batch->entries[row].position);
	const MemtableNode *next;

	if (batch->below == NULL)
	{
		KeyCut *cuts = palloc(batch->count * sizeof(KeyCut));

		for (int i = row; i < batch->count; i++)
			cuts[i] = cut_before(batch->entries[i].position);
		batch->below = palloc(batch->count * sizeof(MemtableNode *));
		skiplist_last_below_each(memtable, cuts + row, batch->count - row, batch->below + row);
	}
	*below = batch->below[row];
	next = skiplist_next(memtable, *below);
	return (*below == NULL || !(*below)->unlinked) && (next == NULL || !node_is_below(next, &cut));
}

MemtableNode *
skiplist_insert(Memtable *memtable, SkiplistBatch *batch, LogPlace place)
{
	const Entry *entry = &batch->entries[place.row];
	KeyCut cut = cut_before(entry->position);
	int height = choose_height(memtable->contents.nnodes);
	size_t values_size = node_values_size(entry);
	MemtableNode *path[MAX_NODE_HEIGHT];
	MemtableNode *node;
	MemtableNode *next;

	if (!provide_fingers(memtable))
		return NULL;
	node = pool_address(pool_allocate(memtable, node_size(entry, height, values_size)));
	if (node == NULL)
		return NULL;
	node_write(node, entry, height, values_size, place);

	if (height > 1 || !(find_by_finger(memtable, &cut, &path[0]) ||
						find_with_batch(memtable, batch, place.row, &path[0])))
		search(memtable, &cut, path);
	for (int level = 0; level < height; level++)
	{
		PoolRef *link = &links_of(memtable, path[level])[level];

		node->next[level] = *link;
		*link = ref_of(node);
	}
	node->previous = ref_of(path[0]);
	next = skiplist_next(memtable, node);
	if (next != NULL)
		next->previous = ref_of(node);

	remember_finger(memtable, node);
	memtable->contents.nnodes++;
	clustering_bounds_add(&memtable->contents.bounds, entry->position);
	return node;
}

void
skiplist_unlink(Memtable *memtable, MemtableNode *node)
{
	KeyCut cut = cut_before(node_position(node));
	MemtableNode *path[MAX_NODE_HEIGHT] = {skiplist_previous(node)};
	MemtableNode *next = skiplist_next(memtable, node);

	if (node->height > 1)
		search(memtable, &cut, path);
	for (int level = 0; level < node->height; level++)
	{
		Assert(links_of(memtable, path[level])[level] == ref_of(node));
		links_of(memtable, path[level])[level] = node->next[level];
	}
	if (next != NULL)
		next->previous = node->previous;
	node->unlinked = true;
}
