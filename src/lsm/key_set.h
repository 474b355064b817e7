/*
 * key_set.h
 *	  Stands in for a memtable's skip list while a load appends and no one reads.
 *
 * It can only tell that a key is new, but does so with one access to memory. The caller holds the
 * memtable's lock.
 */
#ifndef WIDECOL_KEY_SET_H
#define WIDECOL_KEY_SET_H

#include "lsm/memtable_pool.h"

/* Gives a memtable a set of the keys in its skip list. False if there is no memory now. */
extern bool key_set_create(Memtable *memtable, uint64 capacity);

/* False, with nothing added, if they do not fit. */
extern bool key_set_add(Memtable *memtable, const Entry *entries, int nentries);

extern void key_set_prefetch(const Memtable *memtable, uint64 hash);
extern bool key_set_may_hold(const Memtable *memtable, uint64 hash);

#endif
