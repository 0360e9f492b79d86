/* key.h - keys as bytes that sort as the keys do.
 *
 * A key is its parts' encodings, one after another. A number is encoded as in number.h. A string or
 * binary value is a tag, its bytes with 0x00 as 0x01 0x01 and 0x01 as 0x01 0x02, and 0x00.
 * No part starts with 0xff, so every key is less than CLEAVE_KEY_END.
 */
#pragma once

#include <stdbool.h>

#include "cleave/bytes.h"

CLEAVE_BEGIN

#ifdef __cplusplus
#define CLEAVE_KEY_END (cleave_bytes{"\xff", 1})
#else
#define CLEAVE_KEY_END ((struct cleave_bytes){"\xff", 1})
#endif

enum {
    CLEAVE_KEY_PARTS_MAX = 4, /* in a partition key, and again in a sort key */
    CLEAVE_KEY_SIZE_MAX = 8192,
};

enum cleave_key_type {
    CLEAVE_KEY_STRING,
    CLEAVE_KEY_NUMBER,
    CLEAVE_KEY_BINARY,
};

struct cleave_key_part {
    enum cleave_key_type type;
    struct cleave_bytes value; /* a number is already encoded */
};

/* From `start`, included, to `end`, left out. */
struct cleave_key_range {
    struct cleave_bytes start;
    struct cleave_bytes end;
};

/* The most room that a part with a value of `size` bytes can take. */
static inline size_t cleave_key_part_bound(size_t size)
{
    return 2 * size + 2;
}

/* Returns the size written. A string's encoding, less its last byte, is a prefix of the encodings
 * of exactly the strings that begin with it; so is a binary value's. */
size_t cleave_key_encode(struct cleave_key_part part, char *out);

/* Takes the first part off `key`; false if it does not start with one. The value points into `key`
 * or into `scratch`, which has room for `key->size` bytes. */
bool cleave_key_decode(struct cleave_bytes *key, struct cleave_key_part *out, char *scratch);

/* The first `count` parts of `key`, or nothing if it has fewer. */
struct cleave_bytes cleave_key_prefix(struct cleave_bytes key, size_t count);

/* Writes the least bytes that are greater than every key that starts with `prefix`, and returns
 * their size: at most that of `prefix`, or 1 if it is empty. */
size_t cleave_key_prefix_end(struct cleave_bytes prefix, char *out);

CLEAVE_END
