/*
 * run_index.h
 *	  A run's sparse index: a tree, built once, of a lower bound for each block.
 *
 * A node is a piece: a 16-bit count, the 16-bit offset of each item, then the items. An item is
 * its child's 64-bit offset and 32-bit size, and the bound's 16-bit length and bytes.
 */
#ifndef WIDECOL_RUN_INDEX_H
#define WIDECOL_RUN_INDEX_H

#include "lsm/manifest.h"
#include "lsm/source.h"

#define MAX_INDEX_HEIGHT 20

typedef struct IndexItem
{
	PieceRef child;    /* a node, or the head of a block */
	const char *bound; /* above the entries before the child, and not above its own */
	int bound_length;
} IndexItem;

/* Adds pieces to the run and says where they went. */
typedef PieceRef (*PieceWriter)(void *destination, const char *piece, size_t size);

typedef struct IndexBuilder
{
	PieceWriter write;
	void *destination;
	MemoryContext context;
	int height;
	struct OpenNode *levels[MAX_INDEX_HEIGHT]; /* leaves first */
} IndexBuilder;

extern void index_builder_init(IndexBuilder *builder, PieceWriter write, void *destination);
extern void index_builder_add(IndexBuilder *builder, IndexItem item);

/* Sets the run's root and height. At least one item must have been added. */
extern void index_builder_finish(IndexBuilder *builder, Run *run);

/* A path from the root to one block. */
typedef struct IndexCursor
{
	IndexItem item; /* the block's; its bound lasts until any cursor moves */
	struct
	{
		PieceRef place;
		int at;
		int last;
	} levels[MAX_INDEX_HEIGHT]; /* root first */
} IndexCursor;

/* Goes to the last block whose bound is below the cut, or else to the first. */
extern SourceResult index_cursor_seek(IndexCursor *cursor, const Source *source, const Run *run,
									  const KeyCut *cut);
extern SourceResult index_cursor_step(IndexCursor *cursor, const Source *source, const Run *run);

#endif
