/*
 * damage.h
 *	  Reports stored data that cannot be right.
 */
#ifndef WIDECOL_DAMAGE_H
#define WIDECOL_DAMAGE_H

#include "storage/block.h"
#include "utils/relcache.h"

/* The block of the last report, for a caller that catches it. */
extern BlockNumber last_damaged_block;

/* "problem" is a whole sentence. */
[[noreturn]] extern void report_damage(Relation relation, BlockNumber block, const char *problem);

#endif
