/*
 * run_index.c
 *	  Builds and searches a run's sparse index.
 */
#include "postgres.h"

#include "lsm/index_cache.h"
#include "lsm/run_index.h"

/* Small, since a lookup in a large table copies and checks one. */
#define NODE_BYTES 1024
#define MIN_NODE_ITEMS 4

/* Nodes are written so many together, so that a run's index lies on few pages. */
#define NODES_PER_WRITE 64

typedef struct pg_attribute_packed() ItemHeader
{
	uint64 offset;
	uint32 size;
	uint16 bound_length;
} ItemHeader;

typedef struct OpenNode
{
	StringInfoData offsets;
	StringInfoData items;

	/* The full ones of its level that are yet to be written. */
	StringInfoData closed;
	int closed_ends[NODES_PER_WRITE];
	int nclosed;
} OpenNode;

/* A node that is being written can lie at any alignment. */
static inline int
node_number_at(const char *node, size_t at)
{
	uint16 number;

	memcpy(&number, node + at * sizeof(uint16), sizeof(uint16));
	return number;
}

static int
node_count(const char *node)
{
	return node_number_at(node, 0);
}

static IndexItem
node_item(const char *node, int at)
{
	const char *item =
		node + (1 + node_count(node)) * sizeof(uint16) + node_number_at(node, 1 + at);
	ItemHeader header;

	memcpy(&header, item, sizeof(header));
	return (IndexItem) {{header.offset, header.size}, item + sizeof(header), header.bound_length};
}

void
index_builder_init(IndexBuilder *builder, PieceWriter write, void *destination)
{
	*builder = (IndexBuilder) {
		.write = write, .destination = destination, .context = CurrentMemoryContext};
}

static OpenNode *
open_node_at(IndexBuilder *builder, int level)
{
	if (level == builder->height)
	{
		MemoryContext caller = MemoryContextSwitchTo(builder->context);
		OpenNode *node = builder->levels[builder->height++] = palloc(sizeof(OpenNode));

		initStringInfo(&node->offsets);
		initStringInfo(&node->items);
		initStringInfo(&node->closed);
		node->nclosed = 0;
		MemoryContextSwitchTo(caller);
	}
	return builder->levels[level];
}

static void add_item(IndexBuilder *builder, int level, IndexItem item);

static void
close_node(OpenNode *node)
{
	uint16 count = node->offsets.len / sizeof(uint16);
	StringInfo closed = &node->closed;
	int start = closed->len;

	appendBinaryStringInfo(closed, (const char *) &count, sizeof(count));
	appendBinaryStringInfo(closed, node->offsets.data, node->offsets.len);
	appendBinaryStringInfo(closed, node->items.data, node->items.len);
	piece_seal(closed, start);
	node->closed_ends[node->nclosed++] = closed->len;
	resetStringInfo(&node->offsets);
	resetStringInfo(&node->items);
}

static void
write_closed_nodes(IndexBuilder *builder, int level)
{
	OpenNode *node = builder->levels[level];
	uint64 offset =
		builder->write(builder->destination, node->closed.data, node->closed.len).offset;

	for (int i = 0, start = 0; i < node->nclosed; start = node->closed_ends[i++])
	{
		IndexItem item = node_item(node->closed.data + start, 0);

		item.child = (PieceRef) {offset + start, node->closed_ends[i] - start};
		add_item(builder, level + 1, item);
	}
	resetStringInfo(&node->closed);
	node->nclosed = 0;
}

static void
add_item(IndexBuilder *builder, int level, IndexItem item)
{
	OpenNode *node = open_node_at(builder, level);
	ItemHeader header = {item.child.offset, item.child.size, item.bound_length};
	uint16 offset;

	if (node->items.len >= NODE_BYTES && node->offsets.len >= MIN_NODE_ITEMS * (int) sizeof(uint16))
		close_node(node);
	if (node->nclosed == NODES_PER_WRITE)
		write_closed_nodes(builder, level);

	offset = node->items.len;
	appendBinaryStringInfo(&node->offsets, (const char *) &offset, sizeof(offset));
	appendBinaryStringInfo(&node->items, (const char *) &header, sizeof(header));
	appendBinaryStringInfo(&node->items, item.bound, item.bound_length);
}

void
index_builder_add(IndexBuilder *builder, IndexItem item)
{
	add_item(builder, 0, item);
}

void
index_builder_finish(IndexBuilder *builder, Run *run)
{
	for (int level = 0;; level++)
	{
		OpenNode *node = builder->levels[level];

		close_node(node);
		if (level == builder->height - 1 && node->nclosed == 1)
		{
			run->index_root =
				builder->write(builder->destination, node->closed.data, node->closed.len);
			break;
		}
		write_closed_nodes(builder, level);
	}
	run->index_height = builder->height;
}

/* Reads the node that the cursor's item points to, as that of a level. NULL if stale. */
static const char *
enter_level(IndexCursor *cursor, const Source *source, int level)
{
	const char *node = index_cache_fetch(&source->query->tree, &source->stream, cursor->item.child);

	cursor->levels[level].place = cursor->item.child;
	cursor->levels[level].last = node ? node_count(node) - 1 : 0;
	return node;
}

static void
take_item(IndexCursor *cursor, int level, const char *node, int at)
{
	cursor->levels[level].at = at;
	cursor->item = node_item(node, at);
}

static int
last_item_below(const char *node, const KeyCut *cut)
{
	int low = 0;
	int high = node_count(node) - 1;

	while (low < high)
	{
		int middle = (low + high + 1) / 2;
		IndexItem item = node_item(node, middle);

		if (key_is_below_cut(item.bound, item.bound_length, cut))
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

SourceResult
index_cursor_seek(IndexCursor *cursor, const Source *source, const Run *run, const KeyCut *cut)
{
	cursor->item.child = run->index_root;
	for (int level = 0; level < run->index_height; level++)
	{
		const char *node = enter_level(cursor, source, level);

		if (node == NULL)
			return SOURCE_STALE;
		prefetch_bytes(node, Min(cursor->item.child.size, (uint64) 2 * NODE_BYTES));
		take_item(cursor, level, node, last_item_below(node, cut));
	}
	return SOURCE_READY;
}

SourceResult
index_cursor_step(IndexCursor *cursor, const Source *source, const Run *run)
{
	bool backward = source->query->backward;
	int turning = run->index_height - 1;

	while (cursor->levels[turning].at == (backward ? 0 : cursor->levels[turning].last))
	{
		if (turning == 0)
			return SOURCE_END;
		turning--;
	}

	cursor->item.child = cursor->levels[turning].place;
	for (int level = turning; level < run->index_height; level++)
	{
		const char *node = enter_level(cursor, source, level);

		if (node == NULL)
			return SOURCE_STALE;
		if (level == turning)
			take_item(cursor, level, node, cursor->levels[level].at + (backward ? -1 : 1));
		else
			take_item(cursor, level, node, backward ? cursor->levels[level].last : 0);
	}
	return SOURCE_READY;
}
