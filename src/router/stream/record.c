#include "router/stream/record.h"

#include "router/packing.h"

bytes_t record_key(struct arena *arena, bytes_t head_key, uint64_t number)
{
    uint64_t big_endian = htobe64(number);
    struct value part = {VALUE_B, {(const char *)&big_endian, sizeof big_endian}};
    return key_join(arena, head_key, key_encode(arena, &part, 1));
}

uint64_t record_number(bytes_t key, bytes_t head_key)
{
    char scratch[2 * sizeof(uint64_t) + 2];
    struct cleave_key_part part;
    key = bytes_skip(key, head_key.size);
    if (key.size > sizeof scratch || !cleave_key_decode(&key, &part, scratch))
        return 0;
    return unpack_number(&(struct unpacker){part.value, false});
}

bytes_t record_pack(struct arena *arena, const struct stream_record *record)
{
    struct buffer out = pack_start(arena, ROW_RECORD);
    pack_number(&out, record->created_us);
    pack_bytes(&out, (bytes_t){(const char[]){(char)record->event, (char)record->expired}, 2});
    pack_bytes(&out, record->keys.attributes);
    pack_bytes(&out, record->before.attributes);
    pack_bytes(&out, record->after.attributes);
    return buffer_bytes(&out);
}

enum status record_unpack(struct scope *scope, bytes_t row, struct stream_record *out)
{
    struct unpacker in = unpack_start(row, ROW_RECORD);
    out->created_us = unpack_number(&in);
    bytes_t flags = unpack_bytes(&in);
    out->keys = item_of(unpack_bytes(&in));
    out->before = item_of(unpack_bytes(&in));
    out->after = item_of(unpack_bytes(&in));
    if (in.damaged || flags.size < 2 || (unsigned char)flags.data[0] > STREAM_REMOVE)
        return fail(scope, ST_DAMAGED, "A stream's record is damaged");
    out->event = (enum stream_event)flags.data[0];
    out->expired = flags.data[1];
    return ST_OK;
}

bytes_t head_pack(struct arena *arena, struct stream_bounds bounds)
{
    struct buffer out = pack_start(arena, ROW_RECORD);
    pack_number(&out, bounds.first);
    pack_number(&out, bounds.next);
    return buffer_bytes(&out);
}

enum status head_unpack(struct scope *scope, bytes_t row, struct stream_bounds *out)
{
    *out = (struct stream_bounds){1, 1};
    if (row.size == 0)
        return ST_OK;
    struct unpacker in = unpack_start(row, ROW_RECORD);
    out->first = unpack_number(&in);
    out->next = unpack_number(&in);
    if (in.damaged || out->first == 0 || out->first > out->next)
        return fail(scope, ST_DAMAGED, "A stream's count of records is damaged");
    return ST_OK;
}

bytes_t log_head_key(struct arena *arena, uint32_t stream_shard)
{
    return key_encode(arena, &(struct value){VALUE_B, {(const char[]){(char)stream_shard}, 1}}, 1);
}
