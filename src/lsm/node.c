/*
 * node.c
 *	  An entry as a memtable holds it.
 *
 * Values describe themselves, because those of a rolled-back ALTER TABLE may not fit the table.
 */
#include "postgres.h"

#include "lsm/node.h"

typedef enum ValueTag
{
	VALUE_NULL,
	VALUE_DATUM,
	VALUE_BYTES, /* a 16-bit length, then the bytes */
	VALUE_ALIGNED_BYTES
} ValueTag;

static inline ValueTag
tag_of(const Entry *entry, int i)
{
	ColumnType type = entry->types[i];

	if (entry->nulls[i])
		return VALUE_NULL;
	if (column_is_by_value(type))
		return VALUE_DATUM;
	if (type.align == 1 ||
		(type.class == COLUMN_VARLENA && VARATT_IS_SHORT(DatumGetPointer(entry->values[i]))))
		return VALUE_BYTES;
	return VALUE_ALIGNED_BYTES;
}

/* Where the bytes of a value begin, given where its length does. */
static size_t
bytes_offset(ValueTag tag, size_t offset)
{
	offset += sizeof(uint16);
	return tag == VALUE_ALIGNED_BYTES ? MAXALIGN(offset) : offset;
}

size_t
node_values_size(const Entry *entry)
{
	size_t size = 0;

	for (int i = 0; i < entry->natts; i++)
	{
		ValueTag tag = tag_of(entry, i);

		size++;
		if (tag == VALUE_DATUM)
			size += sizeof(Datum);
		else if (tag != VALUE_NULL)
			size = bytes_offset(tag, size) + column_value_size(entry->types[i], entry->values[i]);
	}
	return size;
}

static size_t
successor_offset(int height, const Position *position)
{
	return MAXALIGN(offsetof(MemtableNode, next) + height * sizeof(PoolRef) +
					position_size(position));
}

static size_t
successor_size(const struct varlena *successor)
{
	return successor ? MAXALIGN(VARSIZE_ANY(successor)) : 0;
}

struct varlena *
node_successor(const MemtableNode *node)
{
	if (node->kind != ENTRY_REKEY)
		return NULL;
	return (struct varlena *) ((char *) node + successor_offset(node->height, node_position(node)));
}

static char *
node_values(const MemtableNode *node)
{
	return (char *) node + successor_offset(node->height, node_position(node)) +
		   successor_size(node_successor(node));
}

size_t
node_size(const Entry *entry, int height, size_t values_size)
{
	return successor_offset(height, entry->position) + successor_size(entry->successor) +
		   (values_size > MAX_VALUES_IN_NODE ? sizeof(LogPlace) : values_size);
}

static void
write_values(char *target, const Entry *entry)
{
	size_t offset = 0;

	for (int i = 0; i < entry->natts; i++)
	{
		ValueTag tag = tag_of(entry, i);

		target[offset++] = (char) tag;
		if (tag == VALUE_DATUM)
		{
			memcpy(target + offset, &entry->values[i], sizeof(Datum));
			offset += sizeof(Datum);
		}
		else if (tag != VALUE_NULL)
		{
			uint16 size = column_value_size(entry->types[i], entry->values[i]);

			memcpy(target + offset, &size, sizeof(size));
			offset = bytes_offset(tag, offset);
			memcpy(target + offset, DatumGetPointer(entry->values[i]), size);
			offset += size;
		}
	}
}

void
node_write(MemtableNode *node, const Entry *entry, int height, size_t values_size, LogPlace place)
{
	*node = (MemtableNode) {.xid = entry->xid,
							.cid = entry->cid,
							.size = node_size(entry, height, values_size),
							.natts = entry->natts,
							.kind = entry->kind,
							.height = height,
							.in_log = values_size > MAX_VALUES_IN_NODE};
	memcpy(node_position(node), entry->position, position_size(entry->position));
	if (entry->successor != NULL)
		memcpy(node_successor(node), entry->successor, VARSIZE_ANY(entry->successor));
	if (node->in_log)
		memcpy(node_values(node), &place, sizeof(place));
	else
		write_values(node_values(node), entry);
}

LogPlace
node_log_place(const MemtableNode *node)
{
	return *(const LogPlace *) node_values(node);
}

void
node_read_values(const MemtableNode *node, Vector *vectors, int row)
{
	const char *source = node_values(node);
	size_t offset = 0;

	for (int i = 0; i < node->natts; i++)
	{
		ValueTag tag = (ValueTag) source[offset++];
		Datum value = 0;

		if (tag == VALUE_DATUM)
		{
			memcpy(&value, source + offset, sizeof(Datum));
			offset += sizeof(Datum);
		}
		else if (tag != VALUE_NULL)
		{
			uint16 size;

			memcpy(&size, source + offset, sizeof(size));
			offset = bytes_offset(tag, offset);
			value = PointerGetDatum(source + offset);
			offset += size;
		}
		vectors[i].values[row] = value;
		vectors[i].nulls[row] = tag == VALUE_NULL;
	}
}
