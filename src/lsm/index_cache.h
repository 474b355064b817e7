/*
 * index_cache.h
 *	  Keeps the index nodes of runs that this process has read.
 */
#ifndef WIDECOL_INDEX_CACHE_H
#define WIDECOL_INDEX_CACHE_H

#include "format/piece.h"
#include "lsm/tree.h"
#include "storage/stream.h"

/* An intact node, which lasts until the next call. NULL if stale. */
extern const char *index_cache_fetch(const Tree *tree, const Stream *stream, PieceRef place);

extern void index_cache_clear(void);

#endif
