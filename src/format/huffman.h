/*
 * huffman.h
 *	  Codes each byte by how common it is, for text in which lz4 finds few repeats.
 */
#ifndef WIDECOL_HUFFMAN_H
#define WIDECOL_HUFFMAN_H

#include "format/chunk.h"

#define HUFFMAN_SYMBOLS 256

typedef struct HuffmanPlan
{
	uint64 lengths[HUFFMAN_SYMBOLS]; /* of each byte's code, in bits; 0 if it does not occur */
	size_t coded_size;               /* about */
} HuffmanPlan;

extern void huffman_plan(const char *bytes, size_t size, HuffmanPlan *plan);
extern void huffman_encode(StringInfo out, const char *bytes, size_t size, const HuffmanPlan *plan);

/* Takes all that is left of "reader", and writes "size" bytes. False if the input is malformed. */
extern bool huffman_decode(ChunkReader *reader, char *bytes, size_t size);

#endif
