/*
 * loader.h
 *	  Fills an index by sorting its entries and writing them as runs, without the log.
 */
#ifndef WIDECOL_INDEX_LOADER_H
#define WIDECOL_INDEX_LOADER_H

#include "index/state.h"

typedef struct IndexLoader IndexLoader;

/* It takes up to maintenance_work_mem, under CurrentMemoryContext. */
extern IndexLoader *index_loader_create(IndexState *state);

/* Copies the entry. */
extern void index_loader_add(IndexLoader *loader, const Entry *entry);

/* Writes what is left, and frees the loader. */
extern void index_loader_finish(IndexLoader *loader);

#endif
