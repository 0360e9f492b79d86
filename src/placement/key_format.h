/* key_format.h - the bytes of key.h's encoding, and a quick way to read the commonest part. */
#pragma once

#include <stdint.h>

#include "cleave/key.h"

enum {
    TAG_STRING = 0x20,
    TAG_BINARY = 0x30,
    ESCAPE = 0x01
};

static inline bool starts_with_bytes_tag(struct cleave_bytes key)
{
    return key.size > 0 && (key.data[0] == TAG_STRING || key.data[0] == TAG_BINARY);
}

/* The value of the first part, if it is a string or binary that holds no escape. The part is two
 * bytes longer. */
static inline bool read_plain_part(struct cleave_bytes key, struct cleave_bytes *value)
{
    if (!starts_with_bytes_tag(key))
        return false;
    /* Eight bytes at a time: a borrow marks a byte under 2. */
    size_t at = 1;
    for (uint64_t word; at + sizeof word < key.size; at += sizeof word) {
        memcpy(&word, key.data + at, sizeof word);
        if ((word - UINT64_C(0x0202020202020202)) & ~word & UINT64_C(0x8080808080808080))
            break;
    }
    while (at < key.size && (uint8_t)key.data[at] > ESCAPE)
        at++;
    *value = (struct cleave_bytes){key.data + 1, at - 1};
    return at < key.size && key.data[at] == 0;
}
