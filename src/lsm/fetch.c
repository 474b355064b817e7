/*
 * fetch.c
 *	  Reads from a stream that a manifest named a while ago.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "lsm/fetch.h"
#include "lsm/manifest.h"
#include "storage/damage.h"

void
report_damage_at(const Tree *tree, const Stream *stream, uint64 offset, const char *problem)
{
	report_damage(tree->relation, stream_block_at(stream, Min(offset, stream->length - 1)),
				  problem);
}

static void
check_place(const Tree *tree, const Stream *stream, PieceRef place)
{
	if (!AllocSizeIsValid(place.size) || place.offset + place.size > stream->length)
		report_damage_at(tree, stream, place.offset, "A stored length is too great.");
}

bool
fetch_bytes(const Tree *tree, const Stream *stream, PieceRef place, char *target)
{
	check_place(tree, stream, place);

	/* VACUUM can move a page away and later back, so one failure proves nothing. */
	for (int attempt = 1;; attempt++)
	{
		BlockNumber failed = stream_read(tree->relation, stream, place.offset, place.size, target);
		Manifest manifest;
		const Stream *current;

		if (failed == InvalidBlockNumber)
			return true;

		manifest_read(tree->relation, tree->manifest_block, &manifest);
		current = manifest_find_stream(&manifest, stream->id);
		if (current == NULL)
			return false;
		for (uint64 at = place.offset; at < place.offset + place.size;
			 at += STREAM_PAGE_BYTES - at % STREAM_PAGE_BYTES)
			if (stream_block_at(current, at) != stream_block_at(stream, at))
				return false;
		if (attempt == 2)
			report_damage(tree->relation, failed, "The page is not the one that its range lists.");
	}
}

void
fetch_check_piece(const Tree *tree, const Stream *stream, PieceRef place, const char *piece)
{
	if (!piece_is_intact(piece, place.size))
		report_damage_at(tree, stream, place.offset,
						 "Data that begins in this block fails its checksum.");
}

bool
fetch_piece_into(const Tree *tree, const Stream *stream, PieceRef place, char *target)
{
	if (!fetch_bytes(tree, stream, place, target))
		return false;
	fetch_check_piece(tree, stream, place, target);
	return true;
}

char *
fetch_copy(const Tree *tree, const Stream *stream, PieceRef place, MemoryContext context)
{
	char *bytes;

	check_place(tree, stream, place);
	bytes = MemoryContextAlloc(context, place.size);
	return fetch_bytes(tree, stream, place, bytes) ? bytes : NULL;
}

char *
fetch_piece(const Tree *tree, const Stream *stream, PieceRef place, MemoryContext context)
{
	char *piece = fetch_copy(tree, stream, place, context);

	if (piece != NULL)
		fetch_check_piece(tree, stream, place, piece);
	return piece;
}
