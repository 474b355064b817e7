/*
 * node.h
 *	  An entry as a memtable holds it. A node holds no pointers, so a copy is as good.
 *
 * After the links come the position and then, each aligned, the successor and the values. A row
 * that is too large stays in the log, and the node has its place there instead.
 */
#ifndef WIDECOL_NODE_H
#define WIDECOL_NODE_H

#include "format/block.h"
#include "lsm/memtable_pool.h"

/* With two keys of the greatest size, a node still fits in one of the pool's chunks. */
#define MAX_VALUES_IN_NODE 8192

typedef struct MemtableNode
{
	TransactionId xid;
	CommandId cid;
	uint16 size;
	uint16 natts;
	EntryKind kind;
	uint8 height;
	bool in_log;
	PoolRef previous;
	PoolRef next[FLEXIBLE_ARRAY_MEMBER];
} MemtableNode;

typedef struct LogPlace
{
	uint64 batch_offset;
	int row;
} LogPlace;

static inline Position *
node_position(const MemtableNode *node)
{
	return (Position *) (node->next + node->height);
}

/* Enough for a typical row. */
static inline void
node_prefetch(const MemtableNode *node)
{
	__builtin_prefetch(node);
	__builtin_prefetch((const char *) node + 64);
	__builtin_prefetch((const char *) node + 127);
}

/* The bytes that an entry's values take in a node, if they fit. */
extern size_t node_values_size(const Entry *entry);

extern size_t node_size(const Entry *entry, int height, size_t values_size);
extern void node_write(MemtableNode *node, const Entry *entry, int height, size_t values_size,
					   LogPlace place);

extern struct varlena *node_successor(const MemtableNode *node);
extern LogPlace node_log_place(const MemtableNode *node);

/* Sets one row of the first node->natts vectors. Values point into the node. */
extern void node_read_values(const MemtableNode *node, Vector *vectors, int row);

#endif
