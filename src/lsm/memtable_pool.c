/*
 * memtable_pool.c
 *	  The shared memory that all memtables draw on.
 *
 * The pool's lock guards the directory and the free lists. It is taken after a memtable's lock,
 * never before. A memtable's tag changes only under both.
 */
#include "postgres.h"

#include "storage/shmem.h"
#include "utils/hsearch.h"

#include "base/pause.h"
#include "base/settings.h"
#include "lsm/memtable_pool.h"

#define NONE (-1)
#define SHARE_REVIEW_CHUNKS 32
#define REMEMBERED_BITS 6

typedef struct DirectoryEntry
{
	StreamName tag;
	Memtable *memtable;
} DirectoryEntry;

typedef struct Pool
{
	LWLock lock;
	int tranche;
	int free_slot;
	int free_chunk;

	/* The number of chunks ever handed out. Read without the lock, as it only guides choices. */
	uint64 clock;
	uint64 fair_share;
} Pool;

char *pool_memory;

static Pool *pool;
static Memtable *slots; /* as many as there are chunks */
static int *next_chunk; /* links each memtable's chunks, and the free ones */
static HTAB *directory;

/* Where this process last found some tags, which spares it the pool's lock. */
static Memtable *remembered[1 << REMEMBERED_BITS];

static int
chunk_count(void)
{
	return setting_memtable_memory_kb / (POOL_CHUNK_BYTES / 1024);
}

static Size
bookkeeping_size(void)
{
	return MAXALIGN(sizeof(Pool)) + chunk_count() * (sizeof(Memtable) + sizeof(int));
}

static Size
pool_size(void)
{
	return bookkeeping_size() + (Size) chunk_count() * POOL_CHUNK_BYTES +
		   hash_estimate_size(chunk_count(), sizeof(DirectoryEntry));
}

/* A range can have three memtables, but most have one, half full. */
static uint64
share_among(int memtables)
{
	uint64 total = (uint64) chunk_count() * POOL_CHUNK_BYTES;

	return Max(total * 3 / 4 / Max(memtables, 8), (uint64) MIN_MEMTABLE_KB * 1024);
}

static void
pool_initialize(void)
{
	int count = chunk_count();

	*pool = (Pool) {.tranche = LWLockNewTrancheId(), .fair_share = share_among(0)};
	LWLockInitialize(&pool->lock, pool->tranche);
	for (int i = 0; i < count; i++)
	{
		memset(&slots[i], 0, sizeof(Memtable));
		LWLockInitialize(&slots[i].lock, pool->tranche);
		slots[i].next_free = next_chunk[i] = i + 1 < count ? i + 1 : NONE;
	}
	pool->free_chunk = 1; /* so that no address is 0 */
}

static void
pool_attach(void)
{
	HASHCTL control = {.keysize = sizeof(StreamName), .entrysize = sizeof(DirectoryEntry)};
	int count = chunk_count();
	bool found;

	pool_memory = ShmemInitStruct("widecol memtables", (Size) count * POOL_CHUNK_BYTES, &found);
	pool = ShmemInitStruct("widecol memtable slots", bookkeeping_size(), &found);
	slots = (Memtable *) ((char *) pool + MAXALIGN(sizeof(Pool)));
	next_chunk = (int *) (slots + count);
	directory =
		ShmemInitHash("widecol memtable directory", count, count, &control, HASH_ELEM | HASH_BLOBS);
	if (!found)
		pool_initialize();
	LWLockRegisterTranche(pool->tranche, "WidecolMemtable");
}

const SharedArea memtable_pool_area = {pool_size, pool_attach};

static bool
slot_is_used(const Memtable *memtable)
{
	return memtable->tag.stream_id != 0;
}

/* Frees a memtable that is locked exclusively, and unlocks it. */
static void
free_memtable(Memtable *memtable)
{
	LWLockAcquire(&pool->lock, LW_EXCLUSIVE);
	hash_search(directory, &memtable->tag, HASH_REMOVE, NULL);
	memset(&memtable->tag, 0, sizeof(StreamName));
	while (memtable->newest_chunk != NONE)
	{
		int chunk = memtable->newest_chunk;

		memtable->newest_chunk = next_chunk[chunk];
		next_chunk[chunk] = pool->free_chunk;
		pool->free_chunk = chunk;
	}
	memtable->next_free = pool->free_slot;
	pool->free_slot = (int) (memtable - slots);
	LWLockRelease(&pool->lock);
	LWLockRelease(&memtable->lock);
}

/* Drops the least recently used memtable but "keep". False if it is in use right now. */
static bool
evict_one(const Memtable *keep)
{
	Memtable *victim = NULL;

	for (Memtable *slot = slots; slot < slots + chunk_count(); slot++)
		if (slot != keep && slot_is_used(slot) &&
			(victim == NULL || slot->last_used < victim->last_used))
			victim = slot;

	if (victim == NULL)
	{
		if (keep != NULL && pool->free_chunk == NONE)
			ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY),
							errmsg("widecol memtable does not fit in shared memory"),
							errhint("Raise widecol.memtable_memory to what it was when the rows "
									"were written.")));
		return true;
	}
	if (!LWLockConditionalAcquire(&victim->lock, LW_EXCLUSIVE))
	{
		victim->last_used = pool->clock + 1;
		return false;
	}
	if (slot_is_used(victim))
		free_memtable(victim);
	else
		LWLockRelease(&victim->lock);
	return true;
}

static Memtable *
look_up(const StreamName *tag)
{
	const DirectoryEntry *entry;
	Memtable *memtable;

	LWLockAcquire(&pool->lock, LW_SHARED);
	entry = hash_search(directory, tag, HASH_FIND, NULL);
	memtable = entry ? entry->memtable : NULL;
	LWLockRelease(&pool->lock);
	return memtable;
}

Memtable *
pool_find(const StreamName *tag, LWLockMode mode)
{
	Memtable **guess =
		&remembered[((tag->file_id + tag->stream_id) * HASH_MULTIPLIER) >> (64 - REMEMBERED_BITS)];

	for (;;)
	{
		Memtable *memtable = *guess;

		/* The tag is tested again under the lock. */
		if (memtable == NULL || !stream_names_match(&memtable->tag, tag))
			memtable = *guess = look_up(tag);
		if (memtable == NULL)
			return NULL;

		LWLockAcquire(&memtable->lock, mode);
		if (stream_names_match(&memtable->tag, tag))
		{
			memtable->last_used = pool->clock;
			return memtable;
		}
		LWLockRelease(&memtable->lock);
	}
}

/* NULL if the tag has a memtable after all, or if no slot is free. */
static Memtable *
create_memtable(const Tree *tree, const StreamName *tag)
{
	Memtable *memtable = NULL;

	LWLockAcquire(&pool->lock, LW_EXCLUSIVE);
	if (pool->free_slot != NONE && hash_search(directory, tag, HASH_FIND, NULL) == NULL &&
		LWLockConditionalAcquire(&slots[pool->free_slot].lock, LW_EXCLUSIVE))
	{
		DirectoryEntry *entry = hash_search(directory, tag, HASH_ENTER, NULL);

		memtable = entry->memtable = &slots[pool->free_slot];
		pool->free_slot = memtable->next_free;
		memtable->tag = *tag;
		memtable->contents = (MemtableContents) {.bounds = EMPTY_CLUSTERING_BOUNDS,
												 .buckets = {tree->first_token, tree->last_token}};
		memtable->newest_chunk = NONE;
		memtable->nchunks = 0;
		memtable->chunk_used = POOL_CHUNK_BYTES;
		memtable->last_used = memtable->last_grown = pool->clock;
	}
	LWLockRelease(&pool->lock);
	return memtable;
}

Memtable *
pool_find_or_create(const Tree *tree, const Stream *log)
{
	StreamName tag = stream_name(tree, log->id);

	for (;;)
	{
		Memtable *memtable = pool_find(&tag, LW_EXCLUSIVE);

		if (memtable == NULL)
			memtable = create_memtable(tree, &tag);
		if (memtable != NULL)
		{
			memtable->relation_id = RelationGetRelid(tree->relation);
			memtable->idle_rounds = 0;
			return memtable;
		}
		if (pool->free_slot == NONE && !evict_one(NULL))
			pool_wait();
		CHECK_FOR_INTERRUPTS();
	}
}

/*
 * Memtables that have stopped growing will be evicted, and need no share. Of the rest, n equal ones
 * count as n, while small ones beside a large one count for little.
 */
static void
review_fair_share(void)
{
	uint64 sum = 0;
	uint64 sum_of_squares = 1;

	for (const Memtable *slot = slots; slot < slots + chunk_count(); slot++)
	{
		uint64 size = slot->nchunks;

		if (!slot_is_used(slot) || slot->last_grown + chunk_count() / 2 <= pool->clock)
			continue;
		sum += size;
		sum_of_squares += size * size;
	}
	pool->fair_share = share_among((int) (sum * sum / sum_of_squares));
}

static bool
take_free_chunk(Memtable *memtable)
{
	bool review = false;
	int chunk;

	LWLockAcquire(&pool->lock, LW_EXCLUSIVE);
	chunk = pool->free_chunk;
	if (chunk != NONE)
	{
		pool->free_chunk = next_chunk[chunk];
		next_chunk[chunk] = memtable->newest_chunk;
		memtable->newest_chunk = chunk;
		memtable->nchunks++;
		memtable->chunk_used = 0;
		memtable->last_grown = ++pool->clock;
		review = pool->clock % SHARE_REVIEW_CHUNKS == 0;
	}
	LWLockRelease(&pool->lock);

	if (review)
		review_fair_share();
	return chunk != NONE;
}

PoolRef
pool_allocate(Memtable *memtable, size_t size)
{
	size_t address;

	size = TYPEALIGN(8, size);
	Assert(size <= POOL_CHUNK_BYTES);
	if (memtable->chunk_used + size > POOL_CHUNK_BYTES)
	{
		while (!take_free_chunk(memtable))
			if (!evict_one(memtable))
				return 0;
	}
	address = (size_t) memtable->newest_chunk * POOL_CHUNK_BYTES + memtable->chunk_used;
	memtable->chunk_used += size;
	return (PoolRef) (address / 8);
}

PoolArray
pool_allocate_array(Memtable *memtable, uint32 nchunks)
{
	PoolArray array = pool_allocate(memtable, nchunks * sizeof(PoolRef));
	PoolRef *chunks = pool_address(array);

	for (uint32 i = 0; chunks != NULL && i < nchunks; i++)
	{
		chunks[i] = pool_allocate(memtable, POOL_CHUNK_BYTES);
		if (chunks[i] == 0)
			return 0;
		memset(pool_address(chunks[i]), 0, POOL_CHUNK_BYTES);
	}
	return array;
}

void
pool_wait(void)
{
	pause_for(1);
}

void
pool_discard(const StreamName *tag)
{
	Memtable *memtable = pool_find(tag, LW_EXCLUSIVE);

	if (memtable != NULL)
		free_memtable(memtable);
}

void
pool_discard_database(Oid database)
{
	for (const Memtable *slot = slots; slot < slots + chunk_count(); slot++)
	{
		StreamName tag = slot->tag;

		if (locator_database(tag.file) == database)
			pool_discard(&tag);
	}
}

void
pool_visit(PoolVisitor visit)
{
	for (Memtable *slot = slots; slot < slots + chunk_count(); slot++)
	{
		StreamName tag;
		Oid relation_id;
		int rounds;

		/* One that is locked is not idle. */
		if (!slot_is_used(slot) || !LWLockConditionalAcquire(&slot->lock, LW_EXCLUSIVE))
			continue;
		tag = slot->tag;
		relation_id = slot->relation_id;
		rounds = slot->idle_rounds++;
		LWLockRelease(&slot->lock);
		if (tag.stream_id != 0)
			visit(&tag, relation_id, rounds);
	}
}

uint64
pool_fair_share(void)
{
	return pool->fair_share;
}
