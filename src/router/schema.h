/* schema.h - a table's key: its attributes, and their values as one encoded key. */
#pragma once

#include "cleave/key.h"
#include "item/value.h"

enum {
    KEY_ATTRIBUTES_MAX = 2 * CLEAVE_KEY_PARTS_MAX,
    /* As value_size counts. */
    PARTITION_KEY_SIZE_MAX = 2048,
    SORT_KEY_SIZE_MAX = 1024
};

struct key_attribute {
    bytes_t name;
    enum value_type type; /* S, N or B */
};

struct key_schema {
    struct key_attribute attributes[KEY_ATTRIBUTES_MAX]; /* the partition key's come first */
    size_t partition_count;
    size_t count;
};

bool key_has_attribute(const struct key_schema *key, bytes_t name);

bytes_t key_join(struct arena *arena, bytes_t first, bytes_t second);

/* Encodes a key, or its first `count` parts. The values are of type S, N or B. */
bytes_t key_encode(struct arena *arena, const struct value *values, size_t count);

/* Decodes up to KEY_ATTRIBUTES_MAX parts, and returns how many. */
size_t key_decode(struct arena *arena, bytes_t key, struct value *out);

/* The least bytes above `key`: where a scan resumes after it. */
bytes_t key_successor(struct arena *arena, bytes_t key);

/* The least bytes above every key that starts with `prefix`. */
bytes_t key_prefix_end(struct arena *arena, bytes_t prefix);

#define KEY_RANGE_ALL ((struct cleave_key_range){{"", 0}, {"\xff", 1}})

static inline bool range_empty(struct cleave_key_range range)
{
    return !bytes_less(range.start, range.end);
}

static inline bool range_holds(struct cleave_key_range range, bytes_t key)
{
    return !bytes_less(key, range.start) && bytes_less(key, range.end);
}

static inline struct cleave_key_range range_overlap(struct cleave_key_range a,
                                                    struct cleave_key_range b)
{
    return (struct cleave_key_range){bytes_less(a.start, b.start) ? b.start : a.start,
                                     bytes_less(a.end, b.end) ? a.end : b.end};
}

/* Every key that starts with `prefix`. */
static inline struct cleave_key_range range_of_prefix(struct arena *arena, bytes_t prefix)
{
    return (struct cleave_key_range){prefix, key_prefix_end(arena, prefix)};
}
