/* maps.h - builds maps from others, and compares them. New maps borrow the old ones' parts. */
#pragma once

#include "cleave/map.h"
#include "router/schema.h"

struct map_builder {
    struct arena *arena;
    struct cleave_span *spans;
    size_t count;
};

/* Spans are added in order. */
void map_add_span(struct map_builder *builder, bytes_t start, const struct cleave_layout *layout);

/* Adds the part of `map` that lies in `range`. */
void map_add_part(struct map_builder *builder, const struct cleave_map *map,
                  struct cleave_key_range range);

struct cleave_map map_finish(const struct map_builder *builder, size_t partition_parts);

/* `map`, but with what `patch` says for the keys of `range`. */
struct cleave_map map_patch(struct arena *arena, const struct cleave_map *map,
                            struct cleave_key_range range, const struct cleave_map *patch);

struct cleave_key_range map_span_range(const struct cleave_map *map, size_t span);

/* Whether the key is in a salted span. */
static inline bool map_salts(const struct cleave_map *map, bytes_t key)
{
    return map->spans[cleave_map_span(map, key)].layout->hashed == CLEAVE_HASHED_WHOLE_KEY;
}

bool map_equal(const struct cleave_map *a, const struct cleave_map *b);

/* Whether one shard owns all of `range` in both maps. */
bool map_same_sole_owner(const struct cleave_map *a, const struct cleave_map *b,
                         struct cleave_key_range range);

/* The first key range with one layout in each map where owners may differ. Empty if none do.
 * One that `b` salts comes before all others, so that a hot spot does not wait for a long move. */
struct cleave_key_range map_first_difference(const struct cleave_map *a,
                                             const struct cleave_map *b);

/* A layout that gives every key to the shard. */
const struct cleave_layout *layout_of_shard(struct arena *arena, uint32_t shard);

bool layout_equal(const struct cleave_layout *a, const struct cleave_layout *b);

struct shard_list {
    uint32_t *ids;
    size_t count;
};

bool shard_list_has(struct shard_list list, uint32_t shard);

/* Does nothing if the shard is there. */
void shard_list_add(struct arena *arena, struct shard_list *list, uint32_t shard);

/* Adds the shards that can own a key of `range`. */
void shard_list_cover(struct arena *arena, struct shard_list *list, const struct cleave_map *map,
                      struct cleave_key_range range);
