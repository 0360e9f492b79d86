/* load.h - one table's recent traffic, laid on the map that the table is meant to have.
 *
 * That map has every remedy in it, so a remedy counts from when it is asked for, and is not asked
 * for again while its rows move.
 */
#pragma once

#include "jobs/hot/traffic.h"
#include "router/catalog/cluster.h"

/* In uses a second. A table with less is left alone, and so is a key or tail with half of it. */
#define BUSY_RATE 1000.0

/* A shard may take this many times its fair share. */
#define UNEVEN 1.25

/* A point, and where it falls. */
struct spot {
    struct point at;
    bytes_t partition_key;
    size_t member;
    bool salted;
    /* It is of an item so hot that its uses share round trips. Such load weighs on no shard. */
    bool combined;
};

struct load {
    struct arena *arena;
    const struct table *table;
    struct members members;
    const struct cleave_map *base;
    struct cleave_map shifted; /* the base, with the shifts */
    struct cleave_map map;     /* and the salts */

    struct spot *spots; /* by key */
    size_t count;
    double total;
    double uncombined;
    double *rates; /* of that, for each member */
    double *fair;  /* each member's due part, from 0 to 1 */
};

/* Some spots' traffic. */
struct usage {
    double rate;
    double of_kind[HEAT_KINDS];
    double of_age[TICKS];
};

struct load load_of(struct arena *arena, const struct table *table, struct members members,
                    const struct point *points, size_t count);

void usage_add(struct usage *usage, const struct spot *spot);

/* Whether it was there at both ends of the window, unlike a burst or a spot that travels. */
bool usage_lasts(const struct usage *usage);

/* Gets and writes, which a salt spreads. It only copies a query to more shards. */
double usage_of_items(const struct usage *usage);

/* The first spot whose key is not below `key`, or the end. */
const struct spot *load_seek(const struct load *load, bytes_t key);

struct usage load_usage(const struct load *load, struct cleave_key_range range);

/* The first spot after `spot` that has another partition key, or the end. */
const struct spot *load_next_key(const struct load *load, const struct spot *spot);

/* A member's load over its fair share. */
double load_ratio(const struct load *load, size_t member);
size_t load_busiest(const struct load *load);
size_t load_idlest(const struct load *load);

/* The highest ratio that chance explains: the luck of the sample and, with `of_hashes`, of how
 * the hash deals the keys. */
double load_chance(const struct load *load, size_t member, bool of_hashes);

/* Whether the table is busy, and the member has more of it than UNEVEN and sampling explain. */
bool load_is_excessive(const struct load *load, size_t member);

bool load_is_hashed(const struct load *load);

/* Where a spot lies, in the terms of a shift's range. */
bytes_t load_position(const struct load *load, const struct spot *spot);
