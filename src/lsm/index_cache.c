/*
 * index_cache.c
 *	  Keeps the index nodes of runs that this process has read.
 *
 * That spares a lookup a pin, a copy and a checksum for each level. A run never changes and its
 * name is never used again, so nothing here goes out of date. A reader learns that a run is gone
 * when it reads a block.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "lsm/fetch.h"
#include "lsm/index_cache.h"

/* Past this it starts afresh. It is the whole index of some 150 MB of runs. */
#define MOST_BYTES ((size_t) 1024 * 1024)

typedef struct NodeName
{
	StreamName stream;
	uint64 offset;
} NodeName;

typedef struct CachedNode
{
	NodeName name;
	const char *node;
	char status;
} CachedNode;

static inline uint32
hash_name(const NodeName *name)
{
	uint64 stream = (name->stream.file_id + name->stream.stream_id) * HASH_MULTIPLIER;

	return (uint32) (((stream + name->offset) * HASH_MULTIPLIER) >> 32);
}

#define SH_PREFIX nodes
#define SH_ELEMENT_TYPE CachedNode
#define SH_KEY_TYPE NodeName
#define SH_KEY name
#define SH_HASH_KEY(table, key) hash_name(&(key))
#define SH_EQUAL(table, a, b) (memcmp(&(a), &(b), sizeof(NodeName)) == 0)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static MemoryContext context;
static nodes_hash *cached; /* NULL while there are none */
static size_t cached_bytes;

void
index_cache_clear(void)
{
	cached = NULL;
	cached_bytes = 0;
	if (context != NULL)
		MemoryContextReset(context);
}

static pg_noinline const char *
read_node(const Tree *tree, const Stream *stream, PieceRef place, NodeName name)
{
	const char *node;
	bool found;

	/* An AllocSet would round each node up to nearly twice its size. */
	if (context == NULL)
		context = GenerationContextCreate(TopMemoryContext, "widecol index nodes",
										  ALLOCSET_START_SMALL_SIZES);
	if (cached_bytes > MOST_BYTES)
		index_cache_clear();
	if (cached == NULL)
		cached = nodes_create(context, 16, NULL);

	cached_bytes += place.size;
	node = fetch_piece(tree, stream, place, context);
	if (node != NULL)
		nodes_insert(cached, name, &found)->node = node;
	return node;
}

const char *
index_cache_fetch(const Tree *tree, const Stream *stream, PieceRef place)
{
	NodeName name = {stream_name(tree, stream->id), place.offset};
	const CachedNode *entry = cached ? nodes_lookup(cached, name) : NULL;

	return entry ? entry->node : read_node(tree, stream, place, name);
}
