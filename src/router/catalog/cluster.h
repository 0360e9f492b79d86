/* cluster.h - the catalog's record of the shards, and of what operators have asked of moves.
 *
 * Marks find a shard that was put back to an earlier state. Each second, the steward stores the
 * number of a new round in the catalog, and then in each shard's identity. The next round records
 * which shards it reached. So a shard whose mark is below its recorded one has lost writes, and a
 * catalog whose round is below any shard's mark has too.
 */
#pragma once

#include "cleave/placement.h"
#include "router/catalog/catalog.h"

#define CATALOG_MARKS_KEY BYTES("marks")

/* Rewritten by whoever leaves work for the steward. */
#define CATALOG_ATTENTION_KEY BYTES("attention")

struct cluster {
    uint64_t revision;   /* grows with every change */
    uint64_t membership; /* grows when rows should be placed differently */
    uint32_t next_shard_id;
    uint64_t catalog_epoch; /* of the copy that the catalog is in, or is about to move to */
    uint32_t catalog_shard;
    struct site *sites; /* ascending by id */
    size_t site_count;
    bool paused;
    uint64_t throttle; /* rows that may move in a second, or 0 for no limit */
    bool cooling;      /* hot spots are remedied without being asked */
    uint64_t row_version;

    uint64_t round;
    uint64_t marks_version;
    uint64_t attention; /* that row's version */
};

/* Brings the router's links up to date too. */
enum status cluster_load(struct work *work, struct cluster *out);

/* A change that replaces the row that the cluster was loaded from. */
struct change cluster_change(struct work *work, const struct cluster *cluster);

/* Passes only if the cluster is still as it was loaded. */
struct change cluster_check(const struct cluster *cluster);

/* Has the steward look at every table. */
struct change cluster_attention(struct work *work);

/* Loads, edits and stores the cluster, again if somebody else got there first. */
typedef enum status cluster_edit(struct work *work, struct cluster *cluster, void *context);
enum status cluster_alter(struct work *work, cluster_edit *edit, void *context);

/* NULL if there is none. */
struct site *cluster_site(const struct cluster *cluster, uint32_t id);
struct site *cluster_site_named(const struct cluster *cluster, bytes_t name);

bool cluster_has_embedded(const struct cluster *cluster);

/* Every shard's id. */
uint32_t *cluster_shards(struct arena *arena, const struct cluster *cluster);

/* The shards that should hold rows: all that are not draining. */
struct members {
    const struct cleave_member *list;
    size_t count;
};

struct members cluster_members(struct arena *arena, const struct cluster *cluster);

/* Makes a cluster of shards that are in none. The first holds the catalog. */
enum status cluster_found(struct work *work, struct site *sites, size_t count);
