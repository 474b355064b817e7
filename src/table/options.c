/*
 * options.c
 *	  A table's widecol options.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/reloptions.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/indexing.h"
#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "parser/parse_relation.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/guc.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "base/compat.h"
#include "ring/ring.h"
#include "table/key_types.h"
#include "table/options.h"

/* An option of which one value, or none, works so far. */
typedef struct FixedOption
{
	const char *name;
	const char *supported;
	const char *unsupported; /* NULL for any */
} FixedOption;

static const FixedOption fixed_options[] = {
	{"partitioner", "murmur3", "ordered"},
	{"on_duplicate", "error", "overwrite"},
	{"write_times", "off", "on"},
	{"ttl", NULL, NULL},
	{"ttl_column", NULL, NULL},
};

static bool
is_named(const DefElem *option, const char *name)
{
	return option->defnamespace == NULL && strcmp(option->defname, name) == 0;
}

static const FixedOption *
find_fixed_option(const DefElem *option)
{
	for (size_t i = 0; i < lengthof(fixed_options); i++)
		if (is_named(option, fixed_options[i].name))
			return &fixed_options[i];
	return NULL;
}

bool
option_is_ours(const DefElem *option)
{
	return is_named(option, OPTION_PARTITION_KEY) || is_named(option, OPTION_CLUSTERING_KEY) ||
		   is_named(option, OPTION_TOKEN_RANGES) || find_fixed_option(option) != NULL;
}

static Datum
options_array(List *definitions)
{
	static const char *const namespaces[] = HEAP_RELOPT_NAMESPACES;

	return transformRelOptions((Datum) 0, definitions, NULL, namespaces, true, false);
}

/* PostgreSQL has a lock level for each option that it knows, but for the obsolete "oids". */
static bool
is_unknown_to_postgres(DefElem *option)
{
	return option->defnamespace == NULL && !is_named(option, "oids") &&
		   AlterTableGetRelOptionsLockLevel(list_make1(option)) == NoLock;
}

void
options_check_names(List *definitions)
{
	List *theirs = NIL;
	ListCell *cell;

	foreach(cell, definitions)
	{
		DefElem *option = lfirst(cell);

		if (option_is_ours(option))
			continue;
		if (is_unknown_to_postgres(option))
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("unrecognized parameter \"%s\"", option->defname),
							errhint("A widecol table takes partition_key, clustering_key, "
									"token_ranges and the storage parameters of a heap table.")));
		theirs = lappend(theirs, option);
	}
	heap_reloptions(RELKIND_RELATION, options_array(theirs), true);
}

static bool
means(const char *value, const char *choice)
{
	bool value_truth;
	bool choice_truth;

	if (parse_bool(choice, &choice_truth))
		return parse_bool(value, &value_truth) && value_truth == choice_truth;
	return pg_strcasecmp(value, choice) == 0;
}

static void
check_fixed_option(const FixedOption *fixed, const char *value)
{
	if (fixed->supported != NULL && means(value, fixed->supported))
		return;
	if (fixed->unsupported != NULL && !means(value, fixed->unsupported))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("invalid value for option \"%s\": \"%s\"", fixed->name, value),
						errhint("Use \"%s\".", fixed->supported)));
	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("option \"%s\" with value \"%s\" is not supported", fixed->name, value),
					errhint("Leave the option out.")));
}

static int
parse_token_ranges(const char *value)
{
	int count;

	if (!parse_int(value, &count, 0, NULL) || count < 1 || count > MAX_RANGES)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("invalid value for option \"%s\": \"%s\"", OPTION_TOKEN_RANGES, value),
				 errhint("Use a whole number from 1 to %d.", MAX_RANGES)));
	return count;
}

static void
reset_option(TableOptions *options, const DefElem *option)
{
	ListCell *cell;

	if (is_named(option, OPTION_PARTITION_KEY))
		options->partition_key = NIL;
	else if (is_named(option, OPTION_CLUSTERING_KEY))
		options->clustering_key = NIL;
	else if (is_named(option, OPTION_TOKEN_RANGES))
		options->token_ranges = 0;

	foreach(cell, options->others)
	{
		if (is_named(option, lfirst_node(DefElem, cell)->defname))
			options->others = foreach_delete_current(options->others, cell);
	}
}

static void
set_option(TableOptions *options, DefElem *option)
{
	const FixedOption *fixed = find_fixed_option(option);
	const char *value = option->arg ? defGetString(option) : "true";

	reset_option(options, option);
	if (fixed != NULL)
		check_fixed_option(fixed, value);

	if (is_named(option, OPTION_PARTITION_KEY))
		options->partition_key = key_option_parse(OPTION_PARTITION_KEY, value);
	else if (is_named(option, OPTION_CLUSTERING_KEY))
		options->clustering_key = key_option_parse(OPTION_CLUSTERING_KEY, value);
	else if (is_named(option, OPTION_TOKEN_RANGES))
		options->token_ranges = parse_token_ranges(value);
	else if (option->defnamespace == NULL)
		options->others = lappend(options->others, option);
}

void
options_set(TableOptions *options, List *definitions)
{
	ListCell *cell;

	foreach(cell, definitions)
	{
		DefElem *option = lfirst(cell);

		for (int i = 0; i < foreach_current_index(cell); i++)
			if (option->defnamespace == NULL && is_named(list_nth(definitions, i), option->defname))
				ereport(ERROR,
						(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						 errmsg("parameter \"%s\" specified more than once", option->defname)));
		set_option(options, option);
	}
}

void
options_reset(TableOptions *options, List *definitions)
{
	ListCell *cell;

	foreach(cell, definitions)
	{
		if (lfirst_node(DefElem, cell)->arg != NULL)
			ereport(ERROR, (errcode(ERRCODE_SYNTAX_ERROR),
							errmsg("RESET must not include values for parameters")));
		reset_option(options, lfirst(cell));
	}
}

void
options_drop_ours(TableOptions *options)
{
	ListCell *cell;

	*options = (TableOptions) {.others = options->others};
	foreach(cell, options->others)
	{
		if (option_is_ours(lfirst(cell)))
			options->others = foreach_delete_current(options->others, cell);
	}
}

static HeapTuple
copy_class_tuple(Relation relation)
{
	HeapTuple tuple = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(RelationGetRelid(relation)));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for relation %u", RelationGetRelid(relation));
	return tuple;
}

static List *
stored_definitions(HeapTuple tuple)
{
	bool isnull;
	Datum array = SysCacheGetAttr(RELOID, tuple, Anum_pg_class_reloptions, &isnull);

	return isnull ? NIL : untransformRelOptions(array);
}

TableOptions
options_read(Relation relation)
{
	TableOptions options = {0};

	options_set(&options, stored_definitions(copy_class_tuple(relation)));
	return options;
}

static List *
append_definition(List *definitions, char *name, char *value)
{
	return lappend(definitions, makeDefElem(name, (Node *) makeString(value), -1));
}

static List *
definitions_of(const TableOptions *options)
{
	List *list = NIL;

	if (options->partition_key != NIL)
		list = append_definition(list, OPTION_PARTITION_KEY,
								 key_option_format(options->partition_key));
	if (options->clustering_key != NIL)
		list = append_definition(list, OPTION_CLUSTERING_KEY,
								 key_option_format(options->clustering_key));
	if (options->token_ranges > 0)
		list = append_definition(list, OPTION_TOKEN_RANGES, psprintf("%d", options->token_ranges));
	return list_concat(list, options->others);
}

void
options_write(Relation relation, const TableOptions *options)
{
	HeapTuple tuple = copy_class_tuple(relation);
	Datum array = options_array(definitions_of(options));
	ItemPointerData place = tuple->t_self;
	int column = Anum_pg_class_reloptions;
	bool isnull = array == (Datum) 0;
	Relation catalog;

	if (equal(untransformRelOptions(array), stored_definitions(tuple)))
		return;

	catalog = table_open(RelationRelationId, RowExclusiveLock);

	/* This keeps out updates in place, which a lock on an index alone does not. */
	LockTuple(catalog, &place, ExclusiveLock);
	tuple =
		heap_modify_tuple_by_cols(tuple, RelationGetDescr(catalog), 1, &column, &array, &isnull);
	CatalogTupleUpdate(catalog, &tuple->t_self, tuple);
	UnlockTuple(catalog, &place, ExclusiveLock);
	table_close(catalog, RowExclusiveLock);
	CommandCounterIncrement();
}

static void
check_key_name(const KeyName *key, const char *option, List *all, Relation relation)
{
	if (attnameAttNum(relation, key->name, false) == InvalidAttrNumber)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN),
				 errmsg("column \"%s\" named in option \"%s\" does not exist", key->name, option),
				 errhint("Name columns of table \"%s\", in double quotes if they have capitals.",
						 RelationGetRelationName(relation))));
	if (key_option_find(all, key->name) != key)
		ereport(ERROR,
				(errcode(ERRCODE_DUPLICATE_COLUMN),
				 errmsg("column \"%s\" appears twice in the key options", key->name),
				 errhint("Name each column once, in either partition_key or clustering_key.")));
}

void
options_check_columns(const TableOptions *options, Relation relation)
{
	List *all = list_concat_copy(options->partition_key, options->clustering_key);
	ListCell *cell;

	if (list_length(all) > MAX_KEY_COLUMNS)
		ereport(ERROR, (errcode(ERRCODE_TOO_MANY_COLUMNS),
						errmsg("cannot use more than %d columns in a key", MAX_KEY_COLUMNS),
						errhint("Leave some columns out of the key options.")));
	foreach(cell, all)
	{
		const KeyName *key = lfirst(cell);
		bool partitions = foreach_current_index(cell) < list_length(options->partition_key);

		check_key_name(key, partitions ? OPTION_PARTITION_KEY : OPTION_CLUSTERING_KEY, all,
					   relation);
		if (partitions && key->descending)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("partition key column \"%s\" cannot be descending", key->name),
							errhint("Only the columns of clustering_key have an order.")));
	}
}

static void
add_key_columns(KeyLayout *layout, List *names, Relation relation)
{
	ListCell *cell;

	foreach(cell, names)
	{
		const KeyName *key = lfirst(cell);
		int attnum = attnameAttNum(relation, key->name, false);

		if (attnum != InvalidAttrNumber && layout->ncolumns < MAX_KEY_COLUMNS)
			layout->columns[layout->ncolumns++] = (KeyColumn) {
				attnum,
				key_kind_of_attribute(TupleDescAttr(RelationGetDescr(relation), attnum - 1)),
				key->descending};
	}
}

KeyLayout
options_layout(const TableOptions *options, Relation relation)
{
	KeyLayout layout = {0};

	add_key_columns(&layout, options->partition_key, relation);
	layout.npartition = layout.ncolumns;
	if (layout.npartition > 0)
		add_key_columns(&layout, options->clustering_key, relation);
	return layout;
}
