/* plan.h - works out where a table's rows should be, from its settings and the cluster's shards. */
#pragma once

#include "router/catalog/cluster.h"
#include "router/table.h"

/* Whether the plan was made for the table's settings and salts, and for these shards. */
bool plan_is_current(const struct plan *plan, const struct table *table,
                     const struct cluster *cluster);

/* Whether every row is where a current plan wants it. */
bool table_is_settled(const struct table *table, const struct cluster *cluster);

/* A plan for the table as it now should be, with `base` as its map. */
struct plan plan_of(const struct table *table, const struct cluster *cluster,
                    struct cleave_map base);

/* The map for a hashed scheme that differs least from the table's settled one, if it has one. */
struct cleave_map plan_hashed(struct arena *arena, const struct table *table,
                              struct members members);

/* The map of a new table, which has no rows. */
struct cleave_map plan_first(struct arena *arena, const struct table *table,
                             struct members members);

/* The shard's place among the members, or their count if it is none of them. */
size_t members_index(struct members members, uint32_t shard);

/* A shift lapses when its shard leaves, or the table changes between hashes and ranges. */
bool shift_applies(const struct shift *shift, struct members members,
                   const struct cleave_map *base);

/* `base` with the table's shifts laid over it. */
struct cleave_map plan_shifted(struct arena *arena, const struct table *table,
                               struct members members, const struct cleave_map *base);

/* The same, with its salts laid over those. */
struct cleave_map plan_salted(struct arena *arena, const struct table *table,
                              struct members members, const struct cleave_map *base);
