/*
 * access.c
 *	  Opens the table that one of the SQL functions was given.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xlog.h"
#include "catalog/objectaddress.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"

#include "admin/access.h"
#include "base/access_method.h"
#include "base/compat.h"
#include "matview/triggers.h"

static void
check_right(Oid relation_id, TableRight right)
{
	AclResult result = ACLCHECK_OK;

	if (right == RIGHT_SELECT)
		result = pg_class_aclcheck(relation_id, GetUserId(), ACL_SELECT);
	else if (!object_ownercheck(RelationRelationId, relation_id, GetUserId()))
		result = ACLCHECK_NOT_OWNER;
	if (result != ACLCHECK_OK)
		aclcheck_error(result, get_relkind_objtype(get_rel_relkind(relation_id)),
					   get_rel_name(relation_id));
}

bool
table_file_is_readable(Relation relation)
{
	return !RELATION_IS_OTHER_TEMP(relation) &&
		   (RelationIsPermanent(relation) || !RecoveryInProgress());
}

static Relation
open_table(Oid relation_id, TableRight right, bool or_base)
{
	Relation relation;

	check_right(relation_id, right);
	relation = try_relation_open(relation_id, AccessShareLock);
	if (relation == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("relation with OID %u does not exist", relation_id)));
	if (!is_wide_table(relation) && !(or_base && views_of_table(relation) != NIL))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not a widecol table", RelationGetRelationName(relation)),
						errhint("Name a table that was created with USING widecol.")));
	if (!table_file_is_readable(relation))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot access table \"%s\" from this session",
							   RelationGetRelationName(relation)),
						errdetail("It is another session's temporary table, or an unlogged table "
								  "during recovery.")));
	return relation;
}

Relation
open_wide_table(Oid relation_id, TableRight right)
{
	return open_table(relation_id, right, false);
}

Relation
open_wide_table_or_base(Oid relation_id, TableRight right)
{
	return open_table(relation_id, right, true);
}
