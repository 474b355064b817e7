/*
 * murmur3.c
 *	  Cassandra's variant of Austin Appleby's MurmurHash3.
 */
#include "postgres.h"

#include "port/pg_bswap.h"

#include "format/murmur3.h"

#define WORD_BYTES ((size_t) 8)
#define BLOCK_BYTES (2 * WORD_BYTES)
#define MULTIPLIER_1 UINT64CONST(0x87c37b91114253d5)
#define MULTIPLIER_2 UINT64CONST(0x4cf5ad432745937f)

static inline uint64
rotate_left(uint64 word, int bits)
{
	return (word << bits) | (word >> (64 - bits));
}

static inline uint64
read_word(const char *data)
{
	uint64 word;

	memcpy(&word, data, sizeof(word));
#ifdef WORDS_BIGENDIAN
	word = pg_bswap64(word);
#endif
	return word;
}

/* Java's bytes are signed, so Cassandra sign-extends these where the original does not. */
static inline uint64
read_tail(const char *data, size_t length)
{
	uint64 word = 0;

	for (size_t i = 0; i < length; i++)
		word ^= (uint64) (int64) (int8) data[i] << (8 * i);
	return word;
}

static inline uint64
scramble_first(uint64 word)
{
	return rotate_left(word * MULTIPLIER_1, 31) * MULTIPLIER_2;
}

static inline uint64
scramble_second(uint64 word)
{
	return rotate_left(word * MULTIPLIER_2, 33) * MULTIPLIER_1;
}

static inline uint64
avalanche(uint64 hash)
{
	hash = (hash ^ (hash >> 33)) * UINT64CONST(0xff51afd7ed558ccd);
	hash = (hash ^ (hash >> 33)) * UINT64CONST(0xc4ceb9fe1a85ec53);
	return hash ^ (hash >> 33);
}

int64
murmur3(const char *data, size_t length)
{
	uint64 first = 0;
	uint64 second = 0;
	size_t left = length;

	for (; left >= BLOCK_BYTES; left -= BLOCK_BYTES, data += BLOCK_BYTES)
	{
		first ^= scramble_first(read_word(data));
		first = (rotate_left(first, 27) + second) * 5 + 0x52dce729;
		second ^= scramble_second(read_word(data + WORD_BYTES));
		second = (rotate_left(second, 31) + first) * 5 + 0x38495ab5;
	}

	if (left > WORD_BYTES)
		second ^= scramble_second(read_tail(data + WORD_BYTES, left - WORD_BYTES));
	first ^= scramble_first(read_tail(data, Min(left, WORD_BYTES)));

	first ^= length;
	second ^= length;
	first += second;
	second += first;
	return (int64) (avalanche(first) + avalanche(second));
}
