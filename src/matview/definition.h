/*
 * definition.h
 *	  What a maintained view selects, and whether that can be maintained.
 */
#ifndef WIDECOL_DEFINITION_H
#define WIDECOL_DEFINITION_H

#include "nodes/parsenodes.h"
#include "utils/relcache.h"

typedef struct ViewDefinition
{
	Query *query;
	Oid base_id;
	RangeTblEntry *base_entry;
	List *targets; /* of TargetEntry, one for each column of the view */
	Node *filter;  /* or NULL */
	List *columns; /* the numbers of the base's columns that those two read, ascending */
} ViewDefinition;

/* Whether this is a widecol materialized view with a partition key. */
extern bool view_is_maintained(Relation relation);

/* Raises an error that gives the reason, unless each row of the view is made of one base row. */
extern ViewDefinition view_definition(Relation view);

[[noreturn]] extern void view_refuse(Relation view, const char *detail, const char *hint);
[[noreturn]] extern void view_refuse_mutable(Relation view);

#endif
