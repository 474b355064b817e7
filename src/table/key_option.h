/*
 * key_option.h
 *	  The text of partition_key and clustering_key: column names, each perhaps with a direction.
 */
#ifndef WIDECOL_KEY_OPTION_H
#define WIDECOL_KEY_OPTION_H

#include "nodes/pg_list.h"

typedef struct KeyName
{
	char *name;
	bool descending;
} KeyName;

/* Returns a list of KeyName. Names fold and are quoted as in SQL. */
extern List *key_option_parse(const char *option, const char *text);
extern char *key_option_format(List *names);

/* NULL if the column is not in the list. */
extern KeyName *key_option_find(List *names, const char *name);

#endif
