/* sieve.h - picks keys that no single range describes, and says where to seek past the others. */
#pragma once

#include "cleave/map.h"
#include "router/schema.h"

/* What one part of a key may be: the key's bytes, from that part on, lie in `range`. */
struct part_limits {
    struct cleave_key_range range;
    bool point; /* it allows one value, whose encoding is `range.start` */
};

/* Limits on each of a key's first `count` parts. Zeroed, it holds every key. */
struct key_box {
    struct part_limits *parts;
    size_t count;
};

/* The least range that holds the box. */
struct cleave_key_range key_box_range(struct arena *arena, const struct key_box *box);

/* Whether every key of that range is in the box. */
bool key_box_is_range(const struct key_box *box);

/* The first part of `key` that is outside its limits, or the box's count if there is none. */
size_t key_box_first_miss(const struct key_box *box, bytes_t key);

/* Its owner may narrow the boxes while it is in use. */
struct sieve {
    const struct key_box *boxes; /* if there are any, a key must be in one */
    size_t box_count;
    const struct cleave_hash_range *segment; /* if set, it holds the XXH3 of the partition key */
    size_t partition_parts;
    bool reverse;
    struct buffer scratch;
};

/* If `key` does not pass, neither does any key from there to `seek`: the start of the range that is
 * left or, in reverse, its end. */
bool sieve_passes(struct sieve *sieve, bytes_t key, struct buffer *seek);
