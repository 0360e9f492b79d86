/* key_plan.h - the stored keys that a read must visit, for Query, Scan and SELECT alike. */
#pragma once

#include "item/partiql.h"
#include "router/maps.h"
#include "router/sieve.h"

struct key_step {
    struct cleave_key_range range;
    struct key_box *boxes; /* each has room for every attribute of the key */
    size_t box_count;
    bool seeks; /* not every key of the range is in a box */
};

struct key_plan {
    struct key_step *steps; /* ascending, and apart */
    size_t count;
    size_t fixed; /* how many of the key's first attributes have one value in each step */
};

/* Where the attribute is in the key, or the key's count. */
size_t key_position(const struct key_schema *key, bytes_t name);

/* The terms are on the key's attributes, in any order. ST_INVALID if a value could not be a key's.
 * With one alternative, exactly the keys that meet it are in the plan; with more, others may be. */
enum status key_plan_make(struct scope *scope, const struct key_schema *key,
                          const struct partiql_alternative *alternatives, size_t count,
                          struct key_plan *out);

/* Leaves in the plan only keys whose attribute at `position` also meets the term. A reader that is
 * under way follows from its next call to a shard, if its step already `seeks`. */
void key_plan_narrow(struct arena *arena, struct key_plan *plan, size_t position,
                     const struct key_term *term);

/* The shards that can hold a key of the plan. */
struct shard_list key_plan_cover(struct arena *arena, const struct key_plan *plan,
                                 const struct cleave_map *map);
