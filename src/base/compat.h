/*
 * compat.h
 *	  What widecol requires of the server that it is built for.
 */
#ifndef WIDECOL_COMPAT_H
#define WIDECOL_COMPAT_H

#include "fmgr.h"

/* am/hollow_index.c relies on the order in which the executor calls access methods. */
#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 160000
#error "widecol supports PostgreSQL 15 only"
#endif

#if SIZEOF_DATUM != 8 || defined(WORDS_BIGENDIAN)
#error "widecol needs a 64-bit little-endian machine"
#endif

#if BLCKSZ < 8192
#error "widecol needs pages of at least 8 kB"
#endif

/* Symbols are hidden unless exported, which PG_FUNCTION_INFO_V1 does not do before 16. */
#define SQL_FUNCTION(name)                                                                         \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                               \
	PG_FUNCTION_INFO_V1(name)

#endif
