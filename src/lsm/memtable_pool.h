/*
 * memtable_pool.h
 *	  The shared memory that all memtables draw on.
 *
 * A memtable is only a cache of its log segment, so when memory runs out the one that has gone
 * unused the longest is simply dropped.
 */
#ifndef WIDECOL_MEMTABLE_POOL_H
#define WIDECOL_MEMTABLE_POOL_H

#include "storage/lwlock.h"

#include "base/shmem.h"
#include "format/clustering_bounds.h"
#include "lsm/tree.h"
#include "storage/stream.h"

#define POOL_CHUNK_BYTES 32768
#define MAX_ARRAY_CHUNKS (POOL_CHUNK_BYTES / sizeof(PoolRef))
#define MAX_NODE_HEIGHT 12

/* An address in the pool, in units of 8 bytes. 0 is no address. */
typedef uint32 PoolRef;

/* An array that is larger than a chunk: this refers to a list of its chunks. */
typedef PoolRef PoolArray;

/* A hash table of the keys' hashes: see key_set.h. */
typedef struct KeySet
{
	uint64 log_offset; /* it holds the batches before this */
	uint32 nslots;     /* 0 if there is none */
	uint32 count;
	PoolArray slots;
} KeySet;

/* The ends of each equal stretch of the range's tokens: see buckets.h. */
typedef struct Buckets
{
	int64 first_token;
	int64 last_token;
	int shift;
	uint32 count; /* 0 if there are none */
	uint32 occupied;
	PoolArray array;
} Buckets;

/* All zero in a new memtable, but for the bounds and the tokens. */
typedef struct MemtableContents
{
	/* It holds the batches before this offset in the log, and so many entries of the next. */
	uint64 log_offset;
	int batch_entries;

	bool was_read; /* may be set under a shared lock */
	KeySet keys;
	ClusteringBounds bounds; /* of the nodes and the keys */

	uint32 nnodes;
	Buckets buckets;
	PoolRef newest;
	PoolRef head[MAX_NODE_HEIGHT];
} MemtableContents;

typedef struct Memtable
{
	LWLock lock;
	MemtableContents contents;

	/* Private to the pool. */
	StreamName tag; /* zero while the slot is free */
	Oid relation_id;
	int idle_rounds;
	int next_free;
	int newest_chunk;
	int nchunks;
	uint32 chunk_used;
	uint64 last_used;
	uint64 last_grown;
} Memtable;

extern const SharedArea memtable_pool_area;
extern char *pool_memory;

static inline void *
pool_address(PoolRef ref)
{
	return ref == 0 ? NULL : pool_memory + (size_t) ref * 8;
}

static inline PoolRef
pool_ref(const void *address)
{
	return address ? (PoolRef) (((const char *) address - pool_memory) / 8) : 0;
}

/* The size must be a power of two. */
static inline void *
pool_element(PoolArray array, uint32 index, size_t size)
{
	const PoolRef *chunks = pool_address(array);
	uint32 per_chunk = POOL_CHUNK_BYTES / size;

	return (char *) pool_address(chunks[index / per_chunk]) + index % per_chunk * size;
}

/* Returns the memtable locked, or NULL if the pool does not have it. */
extern Memtable *pool_find(const StreamName *tag, LWLockMode mode);

/* Returns the memtable, perhaps a new one, locked for writing. The caller holds no other. */
extern Memtable *pool_find_or_create(const Tree *tree, const Stream *log);

/* Up to a chunk. Returns 0 if there is no memory now: unlock the memtable, and pool_wait. */
extern PoolRef pool_allocate(Memtable *memtable, size_t size);
extern void pool_wait(void);

/* Likewise. It is zeroed. */
extern PoolArray pool_allocate_array(Memtable *memtable, uint32 nchunks);

extern void pool_discard(const StreamName *tag);
extern void pool_discard_database(Oid database);

/* "rounds" counts the calls of pool_visit since the memtable was last written. No lock is held. */
typedef void (*PoolVisitor)(const StreamName *tag, Oid relation_id, int rounds);

extern void pool_visit(PoolVisitor visit);

/* The size at which to seal a memtable so that all those being written fit in the pool. */
extern uint64 pool_fair_share(void);

#endif
