/*
 * run_index.c
 *	  Builds and searches a run's sparse index.
 */
#include "postgres.h"

#include "lsm/fetch.h"
#include "lsm/run_index.h"

/* Small, since every lookup copies and checks one node of each level. */
#define NODE_BYTES 1024
#define MIN_NODE_ITEMS 4

typedef struct pg_attribute_packed() ItemHeader
{
	uint64 offset;
	uint32 size;
	uint16 bound_length;
}
ItemHeader;

typedef struct OpenNode
{
	StringInfoData offsets;
	StringInfoData items;
} OpenNode;

static int
node_count(const char *node)
{
	return *(const uint16 *) node;
}

static IndexItem
node_item(const char *node, int at)
{
	const uint16 *offsets = (const uint16 *) node + 1;
	const char *item = (const char *) (offsets + node_count(node)) + offsets[at];
	ItemHeader header;

	memcpy(&header, item, sizeof(header));
	return (IndexItem){{header.offset, header.size}, item + sizeof(header), header.bound_length};
}

void
index_builder_init(IndexBuilder *builder, PieceWriter write, void *destination)
{
	*builder =
		(IndexBuilder){.write = write, .destination = destination, .context = CurrentMemoryContext};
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
		MemoryContextSwitchTo(caller);
	}
	return builder->levels[level];
}

/* Writes a node, and returns the item for its parent, which borrows from CurrentMemoryContext. */
static IndexItem
close_node(IndexBuilder *builder, OpenNode *node)
{
	uint16 count = node->offsets.len / sizeof(uint16);
	StringInfoData piece;
	IndexItem item;

	initStringInfo(&piece);
	appendBinaryStringInfo(&piece, (const char *) &count, sizeof(count));
	appendBinaryStringInfo(&piece, node->offsets.data, node->offsets.len);
	appendBinaryStringInfo(&piece, node->items.data, node->items.len);
	piece_seal(&piece, 0);
	resetStringInfo(&node->offsets);
	resetStringInfo(&node->items);

	item = node_item(piece.data, 0);
	item.child = builder->write(builder->destination, piece.data, piece.len);
	return item;
}

static void
add_item(IndexBuilder *builder, int level, IndexItem item)
{
	OpenNode *node = open_node_at(builder, level);
	ItemHeader header = {item.child.offset, item.child.size, item.bound_length};
	uint16 offset;

	if (node->items.len >= NODE_BYTES && node->offsets.len >= MIN_NODE_ITEMS * (int) sizeof(uint16))
		add_item(builder, level + 1, close_node(builder, node));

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
	for (int level = 0; level < builder->height - 1; level++)
		add_item(builder, level + 1, close_node(builder, builder->levels[level]));
	run->index_root = close_node(builder, builder->levels[builder->height - 1]).child;
	run->index_height = builder->height;
}

/* Reads the node that the level above points to, unless the cursor has it. False if stale. */
static bool
enter_level(IndexCursor *cursor, Source *source, const Run *run, uint32 level)
{
	PieceRef place =
		level == 0 ? run->index_root
				   : node_item(cursor->levels[level - 1].node, cursor->levels[level - 1].at).child;
	char **node = &cursor->levels[level].node;

	if (*node != NULL && cursor->levels[level].offset == place.offset)
		return true;
	if (*node != NULL)
		pfree(*node);
	*node = NULL;
	*node = fetch_piece(&source->query->tree, &source->stream, place, source->context);
	cursor->levels[level].offset = place.offset;
	return *node != NULL;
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
index_cursor_seek(IndexCursor *cursor, Source *source, const Run *run, const KeyCut *cut)
{
	for (uint32 level = 0; level < run->index_height; level++)
	{
		if (!enter_level(cursor, source, run, level))
			return SOURCE_STALE;
		cursor->levels[level].at = last_item_below(cursor->levels[level].node, cut);
	}
	return SOURCE_READY;
}

static int
edge_item(const char *node, bool last)
{
	return last ? node_count(node) - 1 : 0;
}

SourceResult
index_cursor_step(IndexCursor *cursor, Source *source, const Run *run)
{
	bool backward = source->query->backward;
	uint32 level = run->index_height - 1;

	while (cursor->levels[level].at == edge_item(cursor->levels[level].node, !backward))
	{
		if (level == 0)
			return SOURCE_END;
		level--;
	}
	cursor->levels[level].at += backward ? -1 : 1;

	for (level++; level < run->index_height; level++)
	{
		if (!enter_level(cursor, source, run, level))
			return SOURCE_STALE;
		cursor->levels[level].at = edge_item(cursor->levels[level].node, backward);
	}
	return SOURCE_READY;
}

IndexItem
index_cursor_item(const IndexCursor *cursor, const Run *run)
{
	uint32 leaf = run->index_height - 1;

	return node_item(cursor->levels[leaf].node, cursor->levels[leaf].at);
}
