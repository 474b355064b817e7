/*
 * huffman.c
 *	  Codes each byte by how common it is.
 *
 * The bytes are cut into four parts, whose codes are decoded side by side, since each code must
 * wait for the length of the one before it.
 */
#include "postgres.h"

#include "format/huffman.h"
#include "format/integers.h"

#define PARTS 4
#define MAX_CODE_BITS 11
#define TABLE_SIZE (1 << MAX_CODE_BITS)
#define NO_CODE_LEFT TABLE_SIZE

/* So many codes fit in a word, at any offset within its first byte. */
#define CODES_PER_WORD 5

#define TYPICAL_HEADER_BYTES 64

typedef struct TreeNode
{
	uint64 weight;
	int symbol;
	int parent;
} TreeNode;

static int
compare_weights(const void *a, const void *b)
{
	const TreeNode *left = a;
	const TreeNode *right = b;

	return (left->weight > right->weight) - (left->weight < right->weight);
}

/* The leaves are sorted, as are the inner nodes when made. Returns the greatest length. */
static uint64
build_tree(TreeNode *nodes, int nleaves, uint64 *lengths)
{
	int depths[2 * HUFFMAN_SYMBOLS];
	int root = 2 * nleaves - 2;
	int leaf = 0;
	int inner = nleaves;
	uint64 longest = 0;

	for (int made = nleaves; made <= root; made++)
	{
		nodes[made].weight = 0;
		for (int child = 0; child < 2; child++)
		{
			bool takes_leaf =
				leaf < nleaves && (inner == made || nodes[leaf].weight <= nodes[inner].weight);
			TreeNode *lightest = &nodes[takes_leaf ? leaf++ : inner++];

			lightest->parent = made;
			nodes[made].weight += lightest->weight;
		}
	}

	for (int node = root; node >= 0; node--)
	{
		depths[node] = node == root ? 0 : depths[nodes[node].parent] + 1;
		if (node < nleaves)
		{
			lengths[nodes[node].symbol] = Max(depths[node], 1);
			longest = Max(longest, lengths[nodes[node].symbol]);
		}
	}
	return longest;
}

void
huffman_plan(const char *bytes, size_t size, HuffmanPlan *plan)
{
	uint32 counts[2][HUFFMAN_SYMBOLS] = {0};
	TreeNode nodes[2 * HUFFMAN_SYMBOLS];
	uint64 bits = 0;
	int nleaves = 0;

	/* Two tables, so that a run of one byte does not wait on its own count. */
	for (size_t i = 0; i + 1 < size; i += 2)
	{
		counts[0][(uint8) bytes[i]]++;
		counts[1][(uint8) bytes[i + 1]]++;
	}
	counts[0][(uint8) bytes[size - 1]] += size % 2;
	for (int symbol = 0; symbol < HUFFMAN_SYMBOLS; symbol++)
	{
		counts[0][symbol] += counts[1][symbol];
		if (counts[0][symbol] > 0)
			nodes[nleaves++] = (TreeNode) {counts[0][symbol], symbol};
	}
	qsort(nodes, nleaves, sizeof(TreeNode), compare_weights);

	/* Raising the least weights flattens the tree, and keeps the leaves in order. */
	memset(plan->lengths, 0, sizeof(plan->lengths));
	for (uint64 least = size / TABLE_SIZE + 1;
		 build_tree(nodes, nleaves, plan->lengths) > MAX_CODE_BITS; least *= 2)
		for (int i = 0; i < nleaves; i++)
			nodes[i].weight = Max(nodes[i].weight, least);

	for (int symbol = 0; symbol < HUFFMAN_SYMBOLS; symbol++)
		bits += counts[0][symbol] * plan->lengths[symbol];
	plan->coded_size = bits / 8 + TYPICAL_HEADER_BYTES;
}

/* The symbols that occur, by the length of their codes and then by value. */
typedef struct SymbolOrder
{
	uint8 symbols[HUFFMAN_SYMBOLS];
	int ends[MAX_CODE_BITS + 2]; /* for each length, of the symbols that have no longer a code */
} SymbolOrder;

static bool
order_symbols(const uint64 *lengths, SymbolOrder *order)
{
	uint8 present[HUFFMAN_SYMBOLS + 1];
	int npresent = 0;

	for (int symbol = 0; symbol < HUFFMAN_SYMBOLS; symbol++)
	{
		present[npresent] = symbol;
		npresent += lengths[symbol] != 0;
	}
	memset(order->ends, 0, sizeof(order->ends));
	for (int i = 0; i < npresent; i++)
	{
		if (lengths[present[i]] > MAX_CODE_BITS)
			return false;
		order->ends[lengths[present[i]] + 1]++;
	}
	for (int length = 1; length <= MAX_CODE_BITS; length++)
		order->ends[length] += order->ends[length - 1];
	for (int i = 0; i < npresent; i++)
		order->symbols[order->ends[lengths[present[i]]]++] = present[i];
	return true;
}

/* Codes are canonical, and reversed so that the first bit is the lowest. This counts in reverse. */
static inline uint32
next_code(uint32 code, int length)
{
	uint32 zeros = ~code & ((1U << length) - 1);
	uint32 carry = 1U << pg_leftmost_one_pos32(zeros | 1);

	return zeros == 0 ? NO_CODE_LEFT : (code & (carry - 1)) | carry;
}

static void
assign_codes(const uint64 *lengths, uint16 *codes)
{
	SymbolOrder order;
	uint32 code = 0;

	order_symbols(lengths, &order);
	for (int i = 0; i < order.ends[MAX_CODE_BITS]; i++)
	{
		codes[order.symbols[i]] = code;
		code = next_code(code, (int) lengths[order.symbols[i]]);
	}
}

typedef struct BitWriter
{
	char *next;
	uint64 pending;
	uint64 nbits;
} BitWriter;

/* It may clobber a word past what it writes. */
static pg_attribute_always_inline void
encode_codes(BitWriter *writer, const uint8 *bytes, int count, const uint64 *lengths,
			 const uint16 *codes)
{
#pragma GCC unroll 5
	for (int i = 0; i < count; i++)
	{
		writer->pending |= (uint64) codes[bytes[i]] << writer->nbits;
		writer->nbits += lengths[bytes[i]];
	}
	memcpy(writer->next, &writer->pending, sizeof(uint64));
	writer->next += writer->nbits / 8;
	writer->pending >>= writer->nbits & ~7;
	writer->nbits %= 8;
}

/* Returns the end of what it wrote. */
FOR_EACH_PROCESSOR static char *
encode_part(char *out, const uint8 *bytes, size_t size, const uint64 *lengths, const uint16 *codes)
{
	BitWriter writer = {out};

	for (; size >= CODES_PER_WORD; size -= CODES_PER_WORD, bytes += CODES_PER_WORD)
		encode_codes(&writer, bytes, CODES_PER_WORD, lengths, codes);
	encode_codes(&writer, bytes, (int) size, lengths, codes);
	return writer.next + (writer.nbits > 0);
}

void
huffman_encode(StringInfo out, const char *bytes, size_t size, const HuffmanPlan *plan)
{
	uint16 codes[HUFFMAN_SYMBOLS];
	uint32 starts[PARTS];
	char *header;
	char *next;

	assign_codes(plan->lengths, codes);
	integers_encode(out, plan->lengths, HUFFMAN_SYMBOLS, ENCODE_FAST);
	header = reserve_bytes(out, (int) (sizeof(starts) + plan->coded_size));
	next = header + sizeof(starts);
	for (size_t part = 0; part < PARTS; part++)
	{
		size_t first = part * (size / PARTS);

		starts[part] = next - header;
		next = encode_part(next, (const uint8 *) bytes + first,
						   part + 1 < PARTS ? size / PARTS : size - first, plan->lengths, codes);
	}
	memcpy(header, starts, sizeof(starts));

	/* So that a word can be loaded at any code. */
	memset(next, 0, sizeof(uint64));
	out->len = (int) (next + sizeof(uint64) - out->data);
}

/* An entry is a byte, above the length of its code. One that no code leads to is zero. */
static bool
read_table(ChunkReader *reader, uint16 *table)
{
	uint64 lengths[HUFFMAN_SYMBOLS];
	SymbolOrder order;
	uint32 code = 0;

	if (!integers_decode(reader, lengths, excerpt_of_all(HUFFMAN_SYMBOLS)) ||
		!order_symbols(lengths, &order))
		return false;

	/* One more bit doubles the table, and the shorter codes do not depend on that bit. */
	table[0] = 0;
	for (int length = 1; length <= MAX_CODE_BITS; length++)
	{
		memcpy(table + (1 << (length - 1)), table, sizeof(uint16) << (length - 1));
		for (int i = order.ends[length - 1]; i < order.ends[length]; i++)
		{
			if (code == NO_CODE_LEFT)
				return false;
			table[code] = order.symbols[i] << 8 | length;
			code = next_code(code, length);
		}
	}
	return true;
}

/* Returns the position, in bits, after the codes. */
static pg_attribute_always_inline uint64
decode_codes(const char *coded, uint64 position, const uint16 *table, char *bytes, int count)
{
	uint64 word = load_word(coded + position / 8) >> position % 8;
	uint64 entries = 0;

#pragma GCC unroll 5
	for (int i = 0; i < count; i++)
	{
		uint64 entry = table[word % TABLE_SIZE];

		bytes[i] = (char) (entry >> 8);
		word >>= entry % 64;
		entries += entry;
	}
	return position + entries % 256;
}

FOR_EACH_PROCESSOR static bool
decode_parts(const char *coded, uint64 limit, uint64 *positions, const uint16 *table, char *bytes,
			 size_t size)
{
	size_t part_size = size / PARTS;
	size_t done = 0;

	for (; done + CODES_PER_WORD <= part_size; done += CODES_PER_WORD)
#pragma GCC unroll 4
		for (size_t part = 0; part < PARTS; part++)
		{
			if (unlikely(positions[part] > limit))
				return false;
			positions[part] = decode_codes(coded, positions[part], table,
										   bytes + part * part_size + done, CODES_PER_WORD);
		}

	for (size_t part = 0; part < PARTS; part++)
		for (size_t i = part * part_size + done;
			 i < (part + 1 < PARTS ? (part + 1) * part_size : size); i++)
		{
			if (positions[part] > limit)
				return false;
			positions[part] = decode_codes(coded, positions[part], table, bytes + i, 1);
		}
	return true;
}

bool
huffman_decode(ChunkReader *reader, char *bytes, size_t size)
{
	uint16 table[TABLE_SIZE];
	uint32 starts[PARTS];
	uint64 positions[PARTS];
	size_t coded_size;

	if (!read_table(reader, table))
		return false;
	coded_size = reader->end - reader->next;
	if (coded_size < sizeof(starts) + sizeof(uint64))
		return false;
	memcpy(starts, reader->next, sizeof(starts));
	for (int part = 0; part < PARTS; part++)
		positions[part] = (uint64) starts[part] * 8;
	return decode_parts(reader->next, (coded_size - sizeof(uint64)) * 8, positions, table, bytes,
						size);
}
