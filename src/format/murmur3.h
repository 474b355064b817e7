/*
 * murmur3.h
 *	  The hash behind tokens.
 */
#ifndef WIDECOL_MURMUR3_H
#define WIDECOL_MURMUR3_H

/* The first half of MurmurHash3 x64 128 with seed 0, as Cassandra computes it. */
extern int64 murmur3(const char *data, size_t length);

#endif
