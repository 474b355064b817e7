/*
 * ring.c
 *	  A table's ring, and the metapage that records it.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "base/settings.h"
#include "lsm/manifest.h"
#include "ring/ring.h"
#include "storage/damage.h"
#include "storage/file.h"

#define METAPAGE_MAGIC 0x4C4F4357 /* "WCOL" */
#define FORMAT_VERSION 1

/* The ring follows, unless a crash cut its creation short. */
typedef struct MetapageHeader
{
	uint32 magic;
	uint32 format_version;
	pg_crc32c ring_checksum;
	uint32 ring_size;
} MetapageHeader;

#define RING_SIZE(nranges) (offsetof(Ring, ranges) + (nranges) * sizeof(RingRange))

static_assert(sizeof(RingRange) == 24 && offsetof(Ring, ranges) == 144, "Ring is stored");
static_assert(sizeof(MetapageHeader) + RING_SIZE(MAX_RANGES) <= PAGE_BODY_BYTES,
			  "the ring fits in the metapage");

Ring *
ring_plan(const KeyLayout *layout, int nranges)
{
	Ring *ring = palloc0(RING_SIZE(nranges));
	uint64 width = nranges > 1 ? PG_UINT64_MAX / nranges + 1 : 0;
	StringInfoData bound;

	initStringInfo(&bound);
	ring->layout = *layout;
	ring->nranges = nranges;
	for (int i = 0; i < nranges; i++)
	{
		RingRange *range = &ring->ranges[i];

		resetStringInfo(&bound);
		key_append_token(&bound, (int64) ((uint64) PG_INT64_MIN + i * width));
		memcpy(range->bound, bound.data, bound.len);
		range->bound_length = bound.len;
		range->owner = i % setting_workers;
	}
	pfree(bound.data);
	return ring;
}

static bool
page_is_blank(Relation relation, BlockNumber block)
{
	Buffer buffer = file_read_page(relation, block, BUFFER_LOCK_SHARE);
	bool blank = PageIsNew(BufferGetPage(buffer));

	UnlockReleaseBuffer(buffer);
	return blank;
}

/* The metapage is written before any other, so a table whose metapage was wiped is not empty. */
static bool
file_is_blank(Relation relation)
{
	BlockNumber nblocks = RelationGetNumberOfBlocks(relation);

	for (BlockNumber block = file_metapage(relation); block < nblocks; block++)
		if (!page_is_blank(relation, block))
			return false;
	return true;
}

static void
check_header(Relation relation, const MetapageHeader *header, int body_length)
{
	if (header->magic != METAPAGE_MAGIC)
		report_damage(relation, file_metapage(relation), "The metapage is not a widecol metapage.");
	if (header->format_version != FORMAT_VERSION)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("widecol table \"%s\" has format version %u, but this build reads "
						"version %d",
						RelationGetRelationName(relation), header->format_version, FORMAT_VERSION),
				 errhint("Install the widecol release that wrote the table, or a later one.")));
	if (sizeof(MetapageHeader) + header->ring_size != (size_t) body_length ||
		checksum_bytes(header + 1, header->ring_size) != header->ring_checksum)
		report_damage(relation, file_metapage(relation), "The metapage fails its checksum.");
}

Ring *
ring_read(Relation relation)
{
	const MetapageHeader *header;
	Ring *ring = NULL;
	Buffer buffer;

	if (file_is_blank(relation))
		return NULL;

	buffer = file_read_page(relation, file_metapage(relation), BUFFER_LOCK_SHARE);
	header = (const MetapageHeader *) page_body(BufferGetPage(buffer));
	check_header(relation, header, page_body_length(BufferGetPage(buffer)));
	if (header->ring_size > 0)
		ring = memcpy(palloc(header->ring_size), header + 1, header->ring_size);
	UnlockReleaseBuffer(buffer);
	return ring;
}

static void
write_metapage(Relation relation, const Ring *ring, uint32 ring_size)
{
	MetapageHeader header = {METAPAGE_MAGIC, FORMAT_VERSION, checksum_bytes(ring, ring_size),
							 ring_size};

	edit_begin(relation);
	edit_add_page(file_read_page(relation, file_metapage(relation), BUFFER_LOCK_EXCLUSIVE), true,
				  (int) (sizeof(header) + ring_size));
	edit_patch(0, &header, sizeof(header));
	edit_patch(sizeof(header), ring, (int) ring_size);
	edit_commit(EDIT_PAGES, InvalidTransactionId);
}

static void
create_pages(Relation relation, const Ring *plan)
{
	size_t size = RING_SIZE(plan->nranges);
	Ring *ring = memcpy(palloc(size), plan, size);

	if (!pg_strong_random(&ring->file_id, sizeof(ring->file_id)))
		ereport(ERROR,
				(errcode(ERRCODE_INTERNAL_ERROR), errmsg("could not generate random values")));
	ring->file_id |= 1;

	for (uint32 i = 0; i < ring->nranges; i++)
		ring->ranges[i].manifest_block = file_metapage(relation) + 1 + i;
	file_extend(relation, file_metapage(relation) + 1 + ring->nranges);
	write_metapage(relation, ring, 0);
	for (uint32 i = 0; i < ring->nranges; i++)
		manifest_create(relation, ring->ranges[i].manifest_block,
						i + 1 < ring->nranges ? ring->ranges[i + 1].manifest_block
											  : InvalidBlockNumber);
	write_metapage(relation, ring, size);
}

void
ring_store(Relation relation, const Ring *plan)
{
	file_lock(relation, file_metapage(relation), LOCK_ALLOCATE);
	if (ring_read(relation) == NULL)
		create_pages(relation, plan);
	file_unlock(relation, file_metapage(relation), LOCK_ALLOCATE);
}

static KeyCut
range_start(const Ring *ring, int range)
{
	return (KeyCut) {ring->ranges[range].bound, ring->ranges[range].bound_length, false};
}

/* The last range that starts below the cut or, if "or_at", right at it; else the first. */
static int
find_cut(const Ring *ring, const KeyCut *cut, bool or_at)
{
	int low = 0;
	int high = (int) ring->nranges - 1;

	while (low < high)
	{
		int middle = (low + high + 1) / 2;
		KeyCut start = range_start(ring, middle);

		if (key_cut_compare(&start, cut) < (int) or_at)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

int
ring_find_key(const Ring *ring, const char *key, int length)
{
	return find_cut(ring, &(KeyCut) {key, length, false}, true);
}

int
ring_find_token(const Ring *ring, int64 token)
{
	StringInfoData key;

	initStringInfo(&key);
	key_append_token(&key, token);
	return ring_find_key(ring, key.data, key.len);
}

void
ring_find_slice(const Ring *ring, const KeySlice *slice, int *first, int *last)
{
	*first = find_cut(ring, &slice->low, true);
	*last = slice->partition_length > 0 ? *first : Max(*first, find_cut(ring, &slice->high, false));
}

int64
ring_first_token(const Ring *ring, int range)
{
	return key_read_token(ring->ranges[range].bound);
}

int64
ring_last_token(const Ring *ring, int range)
{
	return range + 1 < (int) ring->nranges ? ring_first_token(ring, range + 1) - 1 : PG_INT64_MAX;
}

int
ring_owner_among(const Ring *ring, int range, int nworkers)
{
	return ring->ranges[range].owner % nworkers;
}

int
ring_owner(const Ring *ring, int range)
{
	return ring_owner_among(ring, range, setting_workers);
}

Tree
ring_tree(Relation relation, const Ring *ring, int range)
{
	return (Tree) {relation,
				   ring->file_id,
				   &ring->layout,
				   ring->ranges[range].manifest_block,
				   ring_first_token(ring, range),
				   ring_last_token(ring, range)};
}

void
ring_read_manifest(Relation relation, const Ring *ring, int range, Manifest *manifest)
{
	if (ring_is_stored(ring))
		manifest_read(relation, ring->ranges[range].manifest_block, manifest);
	else
		memset(manifest, 0, offsetof(Manifest, runs));
}
