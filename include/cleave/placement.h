/* placement.h - which slices of the hash space each shard gets, as shards come and go. */
#pragma once

#include <stdint.h>

#include "cleave/map.h"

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
    /* Token i of a shard is the XXH3 of its name with seed i, and owns the hashes after the token
     * before it. The slices follow from the members alone, whatever came before. */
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
