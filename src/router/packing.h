/* packing.h - the stored form of the rows that hold no item: intents, and Cleave's own records. */
#pragma once

#include <endian.h>

#include "base/buffer.h"
#include "item/leb128.h"

/* A row's first byte. Storage format. */
enum row_kind {
    ROW_ITEM = 0, /* item.h */
    ROW_INTENT = 1,
    ROW_RECORD = 2,
};

static inline bool row_is(bytes_t row, enum row_kind kind)
{
    return row.size > 0 && row.data[0] == (char)kind;
}

static inline struct buffer pack_start(struct arena *arena, enum row_kind kind)
{
    struct buffer out = {.arena = arena};
    buffer_append_byte(&out, (char)kind);
    return out;
}

static inline void pack_number(struct buffer *out, uint64_t number)
{
    uint64_t big_endian = htobe64(number);
    buffer_append(out, (bytes_t){(const char *)&big_endian, sizeof big_endian});
}

static inline void pack_bytes(struct buffer *out, bytes_t bytes)
{
    out->size += leb128_write(buffer_reserve(out, LEB128_SIZE_MAX + bytes.size), bytes.size);
    buffer_append(out, bytes);
}

/* Notes damage and carries on, so that callers check once. */
struct unpacker {
    bytes_t rest;
    bool damaged;
};

static inline struct unpacker unpack_start(bytes_t row, enum row_kind kind)
{
    return row_is(row, kind) ? (struct unpacker){bytes_skip(row, 1), false}
                             : (struct unpacker){.damaged = true};
}

static inline uint64_t unpack_number(struct unpacker *in)
{
    uint64_t big_endian = 0;
    in->damaged |= in->rest.size < sizeof big_endian;
    if (!in->damaged) {
        memcpy(&big_endian, in->rest.data, sizeof big_endian);
        in->rest = bytes_skip(in->rest, sizeof big_endian);
    }
    return be64toh(big_endian);
}

static inline bytes_t unpack_bytes(struct unpacker *in)
{
    bytes_t bytes;
    in->damaged = in->damaged || !leb128_take_sized(&in->rest, &bytes);
    return in->damaged ? BYTES("") : bytes;
}
