/*
 * projection.c
 *	  Computes the view's row for a row of its base, as the view's owner.
 */
#include "postgres.h"

#include "access/transam.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/bytea.h"
#include "utils/datum.h"
#include "utils/float.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "base/compat.h"
#include "matview/projection.h"

struct Projection
{
	Oid owner;
	bool runs_user_code;
	ExprContext *context;
	ExprState *filter;
	ProjectionInfo *targets;
};

typedef struct Caller
{
	Oid user;
	int security_context;
	int settings_level;
} Caller;

static bool
is_user_function(Oid function, void *context)
{
	return function >= FirstNormalObjectId;
}

static bool
contains_user_code(Node *node, void *context)
{
	return node != NULL &&
		   (IsA(node, CoerceToDomain) || check_functions_in_node(node, is_user_function, NULL) ||
			expression_tree_walker(node, contains_user_code, NULL));
}

static void
pin_setting(const char *name, const char *value)
{
	set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

/*
 * The writer's settings must not choose what the owner's functions call, nor how floats and bytea
 * become text. Setting them costs more than the rest of a row, so it is done only where it matters.
 */
static Caller
become_owner(const Projection *projection)
{
	bool unusual_output = bytea_output != BYTEA_OUTPUT_HEX || extra_float_digits <= 0;
	Caller caller = {0};

	GetUserIdAndSecContext(&caller.user, &caller.security_context);
	SetUserIdAndSecContext(projection->owner,
						   caller.security_context | SECURITY_RESTRICTED_OPERATION);
	if (projection->runs_user_code || unusual_output)
		caller.settings_level = NewGUCNestLevel();
	if (projection->runs_user_code)
		pin_setting("search_path", "pg_catalog, pg_temp");
	if (unusual_output)
	{
		pin_setting("bytea_output", "hex");
		pin_setting("extra_float_digits", "1");
	}
	return caller;
}

/* After an error, aborting the transaction does this. */
static void
become_caller(Caller caller)
{
	if (caller.settings_level > 0)
		AtEOXact_GUC(false, caller.settings_level);
	SetUserIdAndSecContext(caller.user, caller.security_context);
}

/* Policies, roles and owners all change without notice to the view, so this is asked each time. */
static void
check_row_security(Relation view, Oid base_id)
{
	if (check_enable_rls(base_id, view->rd_rel->relowner, true) == RLS_ENABLED)
		view_refuse(view,
					psprintf("Row-level security on table \"%s\" applies to the view's owner.",
							 get_rel_name(base_id)),
					"Drop the view, or give it an owner who bypasses the table's policies.");
}

/* Planning runs functions, fills in their default arguments, and inlines some stable ones away. */
static Expr *
plan(Relation view, Node *expression)
{
	Expr *planned = expression_planner((Expr *) expression);

	if (contain_mutable_functions((Node *) planned))
		view_refuse_mutable(view);
	return planned;
}

Projection *
projection_create(Relation view, const ViewDefinition *definition, TupleDesc base_descriptor)
{
	Projection *projection = palloc(sizeof(Projection));
	TupleTableSlot *result =
		MakeSingleTupleTableSlot(CreateTupleDescCopy(RelationGetDescr(view)), &TTSOpsVirtual);
	Expr *filter;
	List *targets;
	Caller caller;

	check_row_security(view, definition->base_id);
	projection->owner = view->rd_rel->relowner;
	projection->context = CreateStandaloneExprContext();

	/* Inlining a built-in function can bring in a user's cast, so only the plan can tell. */
	projection->runs_user_code = true;
	caller = become_owner(projection);
	filter = plan(view, definition->filter);
	targets = (List *) plan(view, (Node *) definition->targets);
	projection->runs_user_code = contains_user_code((Node *) list_make2(targets, filter), NULL);
	projection->filter = ExecInitQual(make_ands_implicit(filter), NULL);
	projection->targets =
		ExecBuildProjectionInfo(targets, projection->context, result, NULL, base_descriptor);
	become_caller(caller);
	return projection;
}

TupleTableSlot *
projection_apply(Projection *projection, TupleTableSlot *base_row)
{
	Caller caller = become_owner(projection);
	TupleTableSlot *row = NULL;

	ResetExprContext(projection->context);
	projection->context->ecxt_scantuple = base_row;
	if (ExecQual(projection->filter, projection->context))
		row = ExecProject(projection->targets);
	become_caller(caller);
	return row;
}

bool
view_values_match(TupleTableSlot *first, TupleTableSlot *second, AttrNumber attnum)
{
	Form_pg_attribute attribute = TupleDescAttr(first->tts_tupleDescriptor, attnum - 1);
	bool nulls[2];
	Datum values[] = {slot_getattr(first, attnum, &nulls[0]),
					  slot_getattr(second, attnum, &nulls[1])};

	if (nulls[0] || nulls[1])
		return nulls[0] == nulls[1];

	/* Functions leave the unused bits of a Datum as they please. */
	if (attribute->attbyval)
		return memcmp(&values[0], &values[1], attribute->attlen) == 0;
	return datum_image_eq(values[0], values[1], false, attribute->attlen);
}

bool
view_rows_match(TupleTableSlot *first, TupleTableSlot *second)
{
	for (int attnum = 1; attnum <= first->tts_tupleDescriptor->natts; attnum++)
		if (!view_values_match(first, second, attnum))
			return false;
	return true;
}
