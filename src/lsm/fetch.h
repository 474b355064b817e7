/*
 * fetch.h
 *	  Reads from a stream that a manifest named a while ago.
 *
 * The stream may have been freed or moved since. Such a read is "stale": the caller reads the
 * manifest again. Any other failure is damage, and raises an error.
 */
#ifndef WIDECOL_FETCH_H
#define WIDECOL_FETCH_H

#include "format/piece.h"
#include "lsm/tree.h"
#include "storage/stream.h"

/* False if stale. */
extern bool fetch_bytes(const Tree *tree, const Stream *stream, PieceRef place, char *target);

/* Raises an error unless bytes that were fetched are an intact piece. */
extern void fetch_check_piece(const Tree *tree, const Stream *stream, PieceRef place,
							  const char *piece);

/* As fetch_bytes, for a piece, whose checksum is tested. */
extern bool fetch_piece_into(const Tree *tree, const Stream *stream, PieceRef place, char *target);

/* As fetch_bytes and fetch_piece_into, but they allocate. NULL if stale. */
extern char *fetch_copy(const Tree *tree, const Stream *stream, PieceRef place,
						MemoryContext context);
extern char *fetch_piece(const Tree *tree, const Stream *stream, PieceRef place,
						 MemoryContext context);

[[noreturn]] extern void report_damage_at(const Tree *tree, const Stream *stream, uint64 offset,
										  const char *problem);

#endif
