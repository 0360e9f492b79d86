/* placement.h - which slices of the hash space each shard gets, as shards come and go. */
#pragma once

#include <stdint.h>

#include "cleave/map.h"

CLEAVE_BEGIN

/* Sensible limits for a placement's count. A random ring has a slice for almost every token. */
enum {
    CLEAVE_PARTITIONS_MAX = 1 << 20,
    CLEAVE_TOKENS_MAX = 1024
};

struct cleave_member {
    uint32_t shard;
    struct cleave_bytes name;
    uint32_t weight; /* 100 is ordinary; 1..1000 */
};

enum cleave_placement_kind {
    /* Equal partitions that move whole. Each shard is within one partition of its fair share. */
    CLEAVE_FIXED,
    /* A shard that joins spends its tokens on the fullest shards, and one that leaves hands its
     * rows to the emptiest. Each stays within a factor of 1 + 1/count of its fair share. */
    CLEAVE_RING,
    /* Token i of a shard is the XXH3 of two little-endian 64-bit words: its name's XXH3, and i. It
     * owns the hashes after the token before it. The slices follow from the members alone. */
    CLEAVE_RANDOM_RING
};

struct cleave_placement {
    enum cleave_placement_kind kind;
    uint32_t count; /* partitions, or tokens for each shard */
};

/* The room, in slices, that cleave_place needs. */
size_t cleave_place_bound(struct cleave_placement placement, size_t previous_count,
                          const struct cleave_member *members, size_t member_count);

/* Writes the slices for `members` (1 to CLEAVE_SHARDS_MAX distinct shards, in any order) and
 * returns how many. `previous` is empty, or was made under the same placement, perhaps for other
 * members; as little of it as possible changes owner, and nothing does if the members are the same.
 * It must not overlap `out`. */
size_t cleave_place(struct cleave_placement placement, const struct cleave_slice *previous,
                    size_t previous_count, const struct cleave_member *members, size_t member_count,
                    struct cleave_slice *out);

/* The fraction of the hash space that `shard` owns. */
double cleave_slices_share(const struct cleave_slice *slices, size_t count, uint32_t shard);

/* The fraction of the hash space whose owner differs between `a` and `b`. */
double cleave_slices_moved(const struct cleave_slice *a, size_t a_count,
                           const struct cleave_slice *b, size_t b_count);

struct cleave_weighted_key {
    struct cleave_bytes key;
    double weight;
};

/* Runs from `start` to just before the next range's. */
struct cleave_range {
    struct cleave_bytes start;
    uint32_t shard;
};

/* Cuts the key space so that each shard gets the share of a sample's weight that `slices` give it
 * of the hash space, in the same order. `keys` ascend, and may repeat. Writes at most `slice_count`
 * ranges, which borrow the keys, and returns how many. */
size_t cleave_cut_ranges(const struct cleave_weighted_key *keys, size_t key_count,
                         const struct cleave_slice *slices, size_t slice_count,
                         struct cleave_range *out);

/* The memory behind a span that one shard owns. */
struct cleave_range_layout {
    struct cleave_layout layout;
    struct cleave_slice slice;
};

/* Writes a map's spans, one for each range. They point into `layouts`, which has as many. */
void cleave_ranges_to_spans(const struct cleave_range *ranges, size_t count,
                            struct cleave_range_layout *layouts, struct cleave_span *out);

CLEAVE_END
