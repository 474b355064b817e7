/*
 * key_option.c
 *	  The text of partition_key and clustering_key.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "parser/scansup.h"
#include "utils/builtins.h"

#include "table/key_option.h"

static void
skip_space(const char **cursor)
{
	while (scanner_isspace(**cursor))
		(*cursor)++;
}

static char *
read_quoted_name(const char **cursor)
{
	StringInfoData name;

	initStringInfo(&name);
	for (const char *at = *cursor + 1; *at != '\0'; at++)
	{
		bool is_quote = *at == '"';

		at += is_quote;
		if (is_quote && *at != '"')
		{
			*cursor = at;
			truncate_identifier(name.data, name.len, false);
			return name.len > 0 ? name.data : NULL;
		}
		appendStringInfoChar(&name, *at);
	}
	return NULL;
}

/* NULL if there is no word here. */
static char *
read_word(const char **cursor)
{
	const char *start = *cursor;

	while (**cursor != '\0' && strchr(",\"()", **cursor) == NULL && !scanner_isspace(**cursor))
		(*cursor)++;
	if (*cursor == start)
		return NULL;
	return downcase_truncate_identifier(start, (int) (*cursor - start), false);
}

/* NULL on a syntax error. */
static KeyName *
read_key_name(const char **cursor)
{
	KeyName *key = palloc(sizeof(KeyName));
	const char *direction;

	skip_space(cursor);
	key->name = **cursor == '"' ? read_quoted_name(cursor) : read_word(cursor);
	skip_space(cursor);
	direction = read_word(cursor);
	skip_space(cursor);

	key->descending = direction != NULL && strcmp(direction, "desc") == 0;
	if (key->name == NULL ||
		(direction != NULL && !key->descending && strcmp(direction, "asc") != 0))
		return NULL;
	return key;
}

List *
key_option_parse(const char *option, const char *text)
{
	const char *cursor = text;
	List *names = NIL;

	do
	{
		KeyName *key = read_key_name(&cursor);

		if (key == NULL || (*cursor != ',' && *cursor != '\0'))
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("invalid value for option \"%s\": \"%s\"", option, text),
							errhint("List column names separated by commas, as in 'sensor, day'. A "
									"clustering column may be followed by ASC or DESC.")));
		names = lappend(names, key);
	} while (*cursor++ == ',');
	return names;
}

char *
key_option_format(List *names)
{
	StringInfoData text;
	ListCell *cell;

	initStringInfo(&text);
	foreach(cell, names)
	{
		const KeyName *key = lfirst(cell);

		appendStringInfo(&text, "%s%s%s", text.len > 0 ? ", " : "", quote_identifier(key->name),
						 key->descending ? " DESC" : "");
	}
	return text.data;
}

KeyName *
key_option_find(List *names, const char *name)
{
	ListCell *cell;

	foreach(cell, names)
	{
		if (strcmp(((KeyName *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	}
	return NULL;
}
