/*
 * damage.c
 *	  Reports stored data that cannot be right.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "storage/damage.h"

BlockNumber last_damaged_block = InvalidBlockNumber;

void
report_damage(Relation relation, BlockNumber block, const char *problem)
{
	last_damaged_block = block;
	ereport(ERROR, (errcode(ERRCODE_DATA_CORRUPTED),
					errmsg(relation->rd_rel->relkind == RELKIND_INDEX
							   ? "widecol index \"%s\" is damaged in block %u"
							   : "widecol table \"%s\" is damaged in block %u",
						   RelationGetRelationName(relation), block),
					errdetail_internal("%s", problem),
					errhint("Run widecol.verify() to see how far the damage goes, and restore the "
							"table from a backup.")));
}
