/*
 * options.h
 *	  A table's widecol options, which live among PostgreSQL's own in pg_class.reloptions.
 *
 * PostgreSQL ignores options that it does not know when it reads them, but not when it sets them.
 * So ddl/ takes ours out of a statement, and writes them itself.
 */
#ifndef WIDECOL_OPTIONS_H
#define WIDECOL_OPTIONS_H

#include "nodes/parsenodes.h"
#include "utils/relcache.h"

#include "format/key.h"
#include "table/key_option.h"

#define OPTION_PARTITION_KEY "partition_key"
#define OPTION_CLUSTERING_KEY "clustering_key"
#define OPTION_TOKEN_RANGES "token_ranges"

typedef struct TableOptions
{
	List *partition_key; /* of KeyName */
	List *clustering_key;
	int token_ranges; /* 0 for the default */
	List *others;     /* of DefElem: all the rest, ours and PostgreSQL's, as given */
} TableOptions;

extern bool option_is_ours(const DefElem *option);

/* Raises an error for the first option that neither widecol nor a heap table takes. */
extern void options_check_names(List *definitions);

/* Checks the values of ours, but not the columns that they name. */
extern void options_set(TableOptions *options, List *definitions);
extern void options_reset(TableOptions *options, List *definitions);
extern void options_drop_ours(TableOptions *options);

extern TableOptions options_read(Relation relation);

/* Updates pg_class if that changes anything, and makes the change visible. */
extern void options_write(Relation relation, const TableOptions *options);

/* Raises an error unless the key options name distinct columns of the table. */
extern void options_check_columns(const TableOptions *options, Relation relation);

/* Passes over names that are no column's. */
extern KeyLayout options_layout(const TableOptions *options, Relation relation);

#endif
