/* map.h - which shard owns each key of a table, under any scheme.
 *
 * A map is a sorted list of spans (key ranges). Each span names a layout: what is hashed, and a
 * sorted list of slices (hash ranges), each owned by one shard.
 *
 * P1. The first span starts at the empty key and the first slice at hash 0, so each key has
 *     exactly one owner.
 * P2. A map never changes. Its maker owns its memory.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "cleave/hash.h"
#include "cleave/key.h"

CLEAVE_BEGIN

enum {
    CLEAVE_SHARDS_MAX = 1024
};

enum cleave_hashed {
    CLEAVE_HASHED_NOTHING,
    CLEAVE_HASHED_PARTITION_KEY,
    CLEAVE_HASHED_WHOLE_KEY,
};

/* Runs from `first` to just before the next slice's. */
struct cleave_slice {
    uint64_t first;
    uint32_t shard;
};

struct cleave_layout {
    enum cleave_hashed hashed;
    const struct cleave_hash *function; /* NULL if nothing is hashed */
    const struct cleave_slice *slices;
    size_t slice_count;
};

/* Runs from `start` to just before the next span's. */
struct cleave_span {
    struct cleave_bytes start;
    const struct cleave_layout *layout;
};

struct cleave_map {
    size_t partition_parts; /* how many of a key's parts are its partition key */
    const struct cleave_span *spans;
    size_t span_count;
};

/* Both ends are included. */
struct cleave_hash_range {
    uint64_t first;
    uint64_t last;
};

struct cleave_shard_set {
    size_t count;
    uint32_t shards[CLEAVE_SHARDS_MAX]; /* ascending */
};

/* Whether P1 holds, and spans and slices ascend. */
bool cleave_map_valid(const struct cleave_map *map);

/* The index of the span that holds `key`. */
size_t cleave_map_span(const struct cleave_map *map, struct cleave_bytes key);

/* The shard that owns `key`. */
uint32_t cleave_map_route(const struct cleave_map *map, struct cleave_bytes key);

/* The shard that owns the hash `position`. */
uint32_t cleave_slices_route(const struct cleave_slice *slices, size_t count, uint64_t position);

/* The textbook `hash mod N`, counting shards from 0. No map uses it: a resize moves almost all. */
static inline uint32_t cleave_mod_route(uint64_t hash, uint32_t shards)
{
    return (uint32_t)(hash % shards);
}

/* The shards that can own a key of `range`. With `segment`, only keys whose partition key has its
 * XXH3 in that interval count. */
void cleave_map_cover(const struct cleave_map *map, struct cleave_key_range range,
                      const struct cleave_hash_range *segment, struct cleave_shard_set *out);

/* Part `index` of the hash space, cut into `count` equal parts. */
struct cleave_hash_range cleave_hash_part(uint32_t index, uint32_t count);

/* The index of the part that holds `position`. */
uint32_t cleave_hash_part_index(uint64_t position, uint32_t count);

/* Deals `partitions` equal partitions to the shards as evenly as they go, a run of neighbours to
 * each. Writes at most `shard_count` slices and returns how many. */
size_t cleave_fixed_slices(uint32_t partitions, const uint32_t *shards, size_t shard_count,
                           struct cleave_slice *out);

CLEAVE_END
