/*
 * tree.c
 *	  Describes a table's columns to its trees.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "lsm/tree.h"

ColumnSet *
column_set_create(TupleDesc descriptor, const bool *wanted)
{
	ColumnSet *set = palloc(offsetof(ColumnSet, attnums) + descriptor->natts * sizeof(int));

	set->count = 0;
	for (int i = 0; i < descriptor->natts; i++)
		if (wanted ? wanted[i] : !TupleDescAttr(descriptor, i)->attisdropped)
			set->attnums[set->count++] = i + 1;
	return set;
}

static ColumnType
column_type_of(Form_pg_attribute attribute)
{
	int align = (int) att_align_nominal(1, attribute->attalign);
	Oid base_type;

	if (attribute->attlen == -1)
		return (ColumnType){COLUMN_VARLENA, align, 0};
	if (!attribute->attbyval)
		return (ColumnType){COLUMN_FIXED, align, attribute->attlen};

	base_type = attribute->attisdropped ? InvalidOid : getBaseType(attribute->atttypid);
	if (base_type == FLOAT4OID)
		return (ColumnType){COLUMN_FLOAT4, 1, 0};
	return (ColumnType){base_type == FLOAT8OID ? COLUMN_FLOAT8 : COLUMN_INTEGER, 1, 0};
}

ColumnType *
column_types_create(TupleDesc descriptor)
{
	ColumnType *types = palloc(descriptor->natts * sizeof(ColumnType));

	for (int i = 0; i < descriptor->natts; i++)
		types[i] = column_type_of(TupleDescAttr(descriptor, i));
	return types;
}
