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
#define MAX_NODE_HEIGHT 12

/* An address in the pool, in units of 8 bytes. 0 is no address. */
typedef uint32 PoolRef;

/* A hash table of the keys' hashes: see key_set.h. */
typedef struct KeySet
{
	uint64 log_offset; /* it holds the batches before this */
	uint32 nslots;     /* 0 if there is none */
	uint32 count;
	PoolRef chunks; /* an array of the chunks that hold the slots */
} KeySet;

/* All zero in a new memtable, but for the bounds. */
typedef struct MemtableContents
{
	/* It holds the batches before this offset in the log, and so many entries of the next. */
	uint64 log_offset;
	int batch_entries;

	bool was_read; /* may be set under a shared lock */
	KeySet keys;
	ClusteringBounds bounds; /* of the nodes and the keys */

	uint32 nnodes;
	PoolRef fingers;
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

/* Returns the memtable locked, or NULL if the pool does not have it. */
extern Memtable *pool_find(const StreamName *tag, LWLockMode mode);

/* Returns the memtable, perhaps a new one, locked for writing. The caller holds no other. */
extern Memtable *pool_find_or_create(const Tree *tree, const Stream *log);

/* Up to a chunk. Returns 0 if there is no memory now: unlock the memtable, and pool_wait. */
extern PoolRef pool_allocate(Memtable *memtable, size_t size);
extern void pool_wait(void);

extern void pool_discard(const StreamName *tag);
extern void pool_discard_database(Oid database);

/* "rounds" counts the calls of pool_visit since the memtable was last written. No lock is held. */
typedef void (*PoolVisitor)(const StreamName *tag, Oid relation_id, int rounds);

extern void pool_visit(PoolVisitor visit);

/* The size at which to seal a memtable so that all those being written fit in the pool. */
extern uint64 pool_fair_share(void);

#endif
