/*
 * tree.c
 *	  Describes a table's columns to its trees.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "lsm/tree.h"

TupleDesc
tree_descriptor(Relation relation)
{
	TupleDesc descriptor;
	int nkeys;

	if (relation->rd_rel->relkind != RELKIND_INDEX)
		return RelationGetDescr(relation);

	nkeys = IndexRelationGetNumberOfKeyAttributes(relation);
	descriptor = CreateTemplateTupleDesc(nkeys + 1);
	for (int i = 0; i < nkeys; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), i);

		/* btree would store a name as a cstring. */
		TupleDescInitEntry(descriptor, i + 1, NameStr(attribute->attname),
						   attribute->atttypid == CSTRINGOID ? NAMEOID : attribute->atttypid, -1,
						   0);
		TupleDescInitEntryCollation(descriptor, i + 1, relation->rd_indcollation[i]);
	}
	TupleDescInitEntry(descriptor, nkeys + 1, "row", BYTEAOID, -1, 0);
	return descriptor;
}

void
column_flags_add(TupleDesc descriptor, const Bitmapset *attributes, bool *flags)
{
	bool whole_row = bms_is_member(WHOLE_ROW_MEMBER, attributes);

	for (int i = 0; i < descriptor->natts; i++)
		flags[i] |= (whole_row && !TupleDescAttr(descriptor, i)->attisdropped) ||
					bms_is_member(i + 1 - FirstLowInvalidHeapAttributeNumber, attributes);
}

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
		return (ColumnType) {COLUMN_VARLENA, align, 0};
	if (!attribute->attbyval)
		return (ColumnType) {COLUMN_FIXED, align, attribute->attlen};

	base_type = attribute->attisdropped ? InvalidOid : getBaseType(attribute->atttypid);
	if (base_type == FLOAT4OID)
		return (ColumnType) {COLUMN_FLOAT4, 1, 0};
	return (ColumnType) {base_type == FLOAT8OID ? COLUMN_FLOAT8 : COLUMN_INTEGER, 1, 0};
}

ColumnType *
column_types_create(TupleDesc descriptor)
{
	ColumnType *types = palloc(descriptor->natts * sizeof(ColumnType));

	for (int i = 0; i < descriptor->natts; i++)
		types[i] = column_type_of(TupleDescAttr(descriptor, i));
	return types;
}
