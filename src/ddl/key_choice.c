/*
 * key_choice.c
 *	  Chooses a table's partition and clustering key from its options and its primary key.
 */
#include "postgres.h"

#include "access/genam.h"
#include "parser/parse_relation.h"
#include "utils/rel.h"

#include "base/compat.h"
#include "ddl/key_choice.h"
#include "table/key_types.h"

/* A list of KeyName; NIL if there is no primary key. */
static List *
primary_key_names(Relation relation)
{
	Oid index_id = RelationGetPrimaryKeyIndex(relation, false);
	List *names = NIL;
	Relation index;

	if (!OidIsValid(index_id))
		return NIL;
	index = index_open(index_id, AccessShareLock);
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		KeyName *key = palloc0(sizeof(KeyName));

		key->name = pstrdup(NameStr(*attnumAttName(relation, index->rd_index->indkey.values[i])));
		names = lappend(names, key);
	}
	index_close(index, AccessShareLock);
	return names;
}

static List *
names_not_in(List *names, List *others)
{
	List *rest = NIL;
	ListCell *cell;

	foreach(cell, names)
	{
		if (key_option_find(others, ((KeyName *) lfirst(cell))->name) == NULL)
			rest = lappend(rest, lfirst(cell));
	}
	return rest;
}

/* Fills in the defaults, and says whether the options then name exactly the primary key. */
static bool
fit_to_primary_key(TableOptions *options, List *primary_key)
{
	List *all;

	if (options->partition_key == NIL)
		options->partition_key = list_make1(linitial(primary_key));
	if (options->clustering_key == NIL)
		options->clustering_key = names_not_in(primary_key, options->partition_key);

	all = list_concat_copy(options->partition_key, options->clustering_key);
	return list_length(all) == list_length(primary_key) && names_not_in(primary_key, all) == NIL;
}

/* When only the partition key is set, the clustering key gives up its columns or gains others. */
static void
carry_clustering_key_over(TableOptions *options, List *primary_key)
{
	List *partition_key = options->partition_key;

	if (partition_key == NIL && primary_key != NIL)
		partition_key = list_make1(linitial(primary_key));
	options->clustering_key =
		partition_key != NIL ? names_not_in(options->clustering_key, partition_key) : NIL;
	options->clustering_key =
		list_concat(options->clustering_key, names_not_in(names_not_in(primary_key, partition_key),
														  options->clustering_key));
}

void
key_choice_complete(TableOptions *options, Relation relation, KeyWishes wishes)
{
	List *primary_key = primary_key_names(relation);

	if (wishes.partition_key && !wishes.clustering_key)
		carry_clustering_key_over(options, primary_key);
	options_check_columns(options, relation);

	if (primary_key == NIL)
	{
		if (options->partition_key == NIL && options->clustering_key != NIL)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("option \"clustering_key\" needs a partition key"),
							errhint("Set partition_key too, or give the table a primary key.")));
		return;
	}
	if (fit_to_primary_key(options, primary_key))
		return;

	if (wishes.partition_key || wishes.clustering_key || wishes.created)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("key options of table \"%s\" do not match its primary key",
							   RelationGetRelationName(relation)),
						errdetail("The partition key is (%s) and the clustering key is (%s).",
								  key_option_format(options->partition_key),
								  key_option_format(options->clustering_key)),
						errhint("Together they must name each of (%s) once.",
								key_option_format(primary_key))));

	options->partition_key = options->clustering_key = NIL;
	fit_to_primary_key(options, primary_key);
	ereport(NOTICE, (errmsg("resetting the key options of table \"%s\" to match its primary key",
							RelationGetRelationName(relation)),
					 errdetail("The partition key is now (%s).",
							   key_option_format(options->partition_key))));
}

void
key_choice_advise(const KeyLayout *layout, Relation relation)
{
	for (int i = layout->npartition; i < layout->ncolumns; i++)
	{
		const KeyColumn *column = &layout->columns[i];
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), column->attnum - 1);

		if (OidIsValid(attribute->attcollation) &&
			!key_kind_sorts_as_sql(column->kind, attribute->attcollation))
			ereport(NOTICE,
					(errmsg("clustering column \"%s\" is stored in byte order, which is not "
							"its collation's",
							NameStr(attribute->attname)),
					 errhint("Declare it COLLATE \"C\" for ranges on it to seek and for "
							 "ORDER BY to need no sort.")));
	}
}
