/*
 * view_statement.h
 *	  Statements that create, refresh, alter or drop maintained views.
 */
#ifndef WIDECOL_VIEW_STATEMENT_H
#define WIDECOL_VIEW_STATEMENT_H

#include "nodes/parsenodes.h"
#include "tcop/cmdtag.h"

/* What is left to do once PostgreSQL has created or emptied a view. */
typedef struct ViewWork
{
	Oid view_id; /* invalid for a new view, which has these two instead */
	Oid schema_id;
	const char *name;
	bool populate;
} ViewWork;

/* Whether view_statement_prepare has anything to do with a statement. */
extern bool view_statement_may_be_ours(Node *statement);

/* May change the statement. Call before its options are taken out. NULL if no work is left. */
extern ViewWork *view_statement_prepare(Node *statement);
extern void view_statement_finish(const ViewWork *work, QueryCompletion *completion);

/* Call when a column gets a default or an expression. No view may read a regenerated column. */
extern void view_statement_check_expression(Oid table_id, AttrNumber attnum);

#endif
