/*
 * entry.c
 *	  Builds and takes apart positions.
 */
#include "postgres.h"

#include "format/entry.h"

#define VERSION_BYTES (TIEBREAKER_BYTES + GENERATION_BYTES)
#define KEY_BUFFER_BYTES 128

void
key_buffer_init(StringInfo buffer)
{
	*buffer = (StringInfoData) {.data = palloc(KEY_BUFFER_BYTES), .maxlen = KEY_BUFFER_BYTES};
	buffer->data[0] = '\0';
}

char *
key_buffer_set(StringInfo buffer, const void *bytes, int length)
{
	buffer->len = 0;
	memcpy(reserve_bytes(buffer, length), bytes, length);
	buffer->len = length;
	return buffer->data;
}

Position *
position_copy(const Position *position)
{
	return memcpy(palloc(position_size(position)), position, position_size(position));
}

Position *
position_save(StringInfo buffer, const Position *position)
{
	return (Position *) key_buffer_set(buffer, position, (int) position_size(position));
}

KeyCut
key_cut_save(StringInfo buffer, KeyCut cut)
{
	cut.prefix = key_buffer_set(buffer, cut.prefix, cut.length);
	return cut;
}

KeySlice
key_slice_save(StringInfo low, StringInfo high, const KeySlice *slice)
{
	KeySlice saved = *slice;

	saved.low = key_cut_save(low, slice->low);
	saved.high = key_cut_save(high, slice->high);
	return saved;
}

void
position_builder_init(PositionBuilder *builder, const KeyLayout *layout)
{
	builder->layout = layout;
	builder->partition_length = 0;
	key_buffer_init(&builder->bytes);
}

static void
append_columns(PositionBuilder *builder, int first, int end, const Datum *values, const bool *nulls)
{
	for (int i = first; i < end; i++)
		key_append_column(&builder->bytes, &builder->layout->columns[i], values[i], nulls[i]);
}

/* Leaves exactly the token and the partition columns in the builder's bytes. */
static void
build_partition(PositionBuilder *builder, const Datum *values, const bool *nulls, int64 token)
{
	int npartition = builder->layout->npartition;
	bool comparable = npartition > 0;
	bool same = builder->partition_length > 0;

	for (int i = 0; i < npartition; i++)
	{
		comparable &= !nulls[i];
		same = same && builder->partition[i] == values[i];
		builder->partition[i] = values[i];
	}
	if (comparable && same)
	{
		builder->bytes.len = builder->partition_length;
		return;
	}

	if (npartition > 0)
		token = key_token(builder->layout->columns, npartition, values, nulls);
	builder->bytes.len = 0;
	key_append_token(&builder->bytes, token);
	append_columns(builder, 0, layout_partition_columns(builder->layout), values, nulls);
	builder->partition_length = comparable ? builder->bytes.len : 0;
}

Position *
position_build(PositionBuilder *builder, const Datum *values, const bool *nulls, int64 token)
{
	StringInfo bytes = &builder->bytes;
	int partition_length;
	Position *position;

	build_partition(builder, values, nulls, token);
	partition_length = bytes->len;
	append_columns(builder, layout_partition_columns(builder->layout), builder->layout->ncolumns,
				   values, nulls);
	if (bytes->len > MAX_KEY_BYTES)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("key size %d exceeds maximum %d for a widecol table", bytes->len,
							   MAX_KEY_BYTES),
						errhint("Use a hash of the long value as the key.")));

	position = palloc(offsetof(Position, data) + bytes->len + VERSION_BYTES);
	position->length = bytes->len + VERSION_BYTES;
	position->partition_length = partition_length;
	memcpy(position->data, bytes->data, bytes->len);
	position_set_version(position, 0, 0);
	return position;
}
