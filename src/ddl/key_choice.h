/*
 * key_choice.h
 *	  Chooses a table's partition and clustering key from its options and its primary key.
 */
#ifndef WIDECOL_KEY_CHOICE_H
#define WIDECOL_KEY_CHOICE_H

#include "table/options.h"

/* What the statement itself asked for, which is obeyed or refused but never overridden. */
typedef struct KeyWishes
{
	bool partition_key;
	bool clustering_key;
	bool created;
} KeyWishes;

/* Checks the key options, and spells them out whole. */
extern void key_choice_complete(TableOptions *options, Relation relation, KeyWishes wishes);

/* Gives a notice for each clustering column whose stored order queries cannot use. */
extern void key_choice_advise(const KeyLayout *layout, Relation relation);

#endif
