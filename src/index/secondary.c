/*
 * secondary.c
 *	  Which indexes a widecol table can have, and how each is laid out.
 */
#include "postgres.h"

#include "catalog/pg_am.h"
#include "catalog/pg_opfamily.h"
#include "commands/defrem.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "base/compat.h"
#include "index/secondary.h"
#include "table/key_types.h"
#include "table/options.h"
#include "table/table.h"

int
secondary_column_of(Relation index, int table_attnum)
{
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
		if (index->rd_index->indkey.values[i] == table_attnum)
			return i;
	return -1;
}

void
secondary_mark_columns(Relation table, Relation index, bool *flags)
{
	Bitmapset *used = NULL;

	pull_varattnos(
		(Node *) list_make2(RelationGetIndexExpressions(index), RelationGetIndexPredicate(index)),
		1, &used);
	column_flags_add(RelationGetDescr(table), used, flags);
	for (int i = 0; i < IndexRelationGetNumberOfAttributes(index); i++)
		if (index->rd_index->indkey.values[i] != InvalidAttrNumber)
			flags[index->rd_index->indkey.values[i] - 1] = true;
}

bool
secondary_must_be_global(Relation table, Relation index)
{
	const KeyLayout *layout = &wide_table_get(table)->ring->layout;

	if (!index->rd_index->indisunique)
		return false;
	for (int i = 0; i < layout->npartition; i++)
		if (secondary_column_of(index, layout->columns[i].attnum) < 0)
			return true;
	return layout->npartition == 0;
}

bool
secondary_scope_is_global(const char *scope)
{
	if (pg_strcasecmp(scope, "global") != 0 && pg_strcasecmp(scope, "local") != 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("invalid value for option \"%s\": \"%s\"", OPTION_SCOPE, scope),
						errhint("Use \"local\" or \"global\".")));
	return pg_strcasecmp(scope, "global") == 0;
}

static bool
should_be_global(Relation table, Relation index)
{
	ListCell *cell;

	if (secondary_must_be_global(table, index))
		return true;
	foreach(cell, options_read(index).others)
	{
		if (strcmp(lfirst_node(DefElem, cell)->defname, OPTION_SCOPE) == 0)
			return secondary_scope_is_global(defGetString(lfirst(cell)));
	}
	return false;
}

static void
check_operator_family(Relation index, int column, Oid type)
{
	Oid family = index->rd_opfamily[column];
	Oid usual = lookup_type_cache(getBaseType(type), TYPECACHE_BTREE_OPFAMILY)->btree_opf;

	if (family == usual || (family == TEXT_PATTERN_BTREE_FAM_OID && usual == TEXT_BTREE_FAM_OID) ||
		(family == BPCHAR_PATTERN_BTREE_FAM_OID && usual == BPCHAR_BTREE_FAM_OID))
		return;
	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("the operator class of column %d of index \"%s\" is not supported on a "
						   "widecol table",
						   column + 1, RelationGetRelationName(index)),
					errhint("Use the type's default operator class.")));
}

static KeyLayout
plan_layout(Relation table, Relation index)
{
	TupleDesc descriptor = tree_descriptor(index);
	KeyLayout layout = {.npartition = should_be_global(table, index)};

	if (descriptor->natts > MAX_KEY_COLUMNS)
		ereport(ERROR, (errcode(ERRCODE_TOO_MANY_COLUMNS),
						errmsg("cannot use more than %d columns in an index of a widecol table",
							   MAX_KEY_COLUMNS - 1),
						errhint("Leave some columns out.")));
	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, i);

		layout.columns[layout.ncolumns++] = (KeyColumn) {i + 1, key_kind_of_attribute(attribute)};
		if (i < descriptor->natts - 1)
			check_operator_family(index, i, attribute->atttypid);
	}
	return layout;
}

Ring *
secondary_ring(Relation table, Relation index)
{
	const WideTable *storage = wide_table_get(index);
	KeyLayout layout;

	if (storage != NULL)
		return storage->ring;
	layout = plan_layout(table, index);
	return ring_plan(&layout, (int) wide_table_get(table)->ring->nranges);
}

List *
secondary_index_list(Relation table)
{
	List *indexes = RelationGetIndexList(table);

	return list_delete_oid(indexes, RelationGetPrimaryKeyIndex(table, false));
}

void
index_check_kind(Relation table, Oid access_method, Form_pg_index index)
{
	if (access_method != BTREE_AM_OID)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("%s indexes are not supported on widecol table \"%s\"",
							   get_am_name(access_method), RelationGetRelationName(table)),
						errhint("Leave out USING, for an index that finds values by = and <.")));
	if (index->indisexclusion)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("exclusion constraints are not supported on widecol table \"%s\"",
							   RelationGetRelationName(table)),
						errhint("Use a UNIQUE constraint, or a trigger.")));
	if (index->indisprimary && !index->indimmediate)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("deferrable primary keys are not supported on widecol table \"%s\"",
							   RelationGetRelationName(table)),
						errhint("Leave out DEFERRABLE, or use a UNIQUE constraint.")));
}
