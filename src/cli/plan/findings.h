/* findings.h - what a finished study says about its key. */
#pragma once

#include "cli/plan/study.h"

enum {
    HOT_KEYS_MAX = 10,
    GROWING_KEYS_MAX = 5,
    PERIODS = 20
};

struct balance {
    double max_over_mean;
    double spread; /* the standard deviation over the mean */
};

enum salt_kind {
    SALT_RANDOM,     /* the application adds a random suffix */
    SALT_CALCULATED, /* or one calculated from the sort key */
    SALT_SERVER,     /* Cleave hashes the key's rows by their whole key */
    SALT_KINDS
};

/* Of salting the hottest keys. The costs are those of reading the very hottest. */
struct salt_effect {
    bool possible;
    double max_over_mean; /* of requests */
    uint32_t point_requests, point_shards, query_requests, query_shards;
};

enum read_kind {
    READ_POINT,
    READ_WITHIN_KEY,  /* a range of sort keys, in the largest partition key */
    READ_ACROSS_KEYS, /* a range of partition keys that holds 1% of the rows */
    READ_TOP_K,       /* the first rows in key order */
    READ_KINDS
};

/* Pairs of distinct keys whose hashes begin alike. */
struct collisions {
    double at_32_bits, at_64_bits;
};

struct outcome {
    const struct model *model;
    bool estimated; /* its loads are */
    struct balance balance[MEASURE_COUNT];
    struct balance grown; /* of rows */
    double moved;
    uint32_t relieved;
    double new_writes; /* the busiest shard's share of the newest tenth of the rows */
    double shards_asked[READ_KINDS];
    struct salt_effect salts[SALT_KINDS];
    struct collisions collisions; /* NAN if nothing is hashed */
};

struct hot_key {
    const struct key_total *total;
    double share; /* of requests */
};

enum key_order {
    ORDER_NONE,
    ORDER_RISING,
    ORDER_FALLING
};

enum bucket_kind {
    BUCKET_MONTH,
    BUCKET_DAY,
    BUCKET_KINDS
};

/* Of adding the month or the day to the partition key, under Cleave's default scheme. */
struct bucket_effect {
    double largest_rows, largest_bytes;
    double max_over_mean; /* of rows */
};

struct growth {
    bool known; /* the rows have times, and not all the same */
    double days;
    double keys, rows; /* that grew from the first half of those days into the last tenth */
    const struct key_total *fastest[GROWING_KEYS_MAX];
    size_t fastest_count;
    struct bucket_effect buckets[BUCKET_KINDS];
};

struct findings {
    const struct study *study;
    struct outcome *outcomes;              /* one for each of the study's models */
    const struct outcome *hashed, *ranged; /* Cleave's default, and its ranges */
    struct balance chance[MEASURE_COUNT];  /* if every key, item or row went to a random shard */
    struct collisions expected_collisions;
    const struct key_total *largest; /* in bytes */
    struct hot_key hot_keys[HOT_KEYS_MAX];
    size_t hot_key_count, salted_count;
    enum key_order order;
    struct growth growth;
};

struct findings findings_make(struct arena *arena, const struct question *question,
                              const struct study *study);

/* The parts of findings_make, each in the file of its name. */
struct balance balance_of(const struct load *shards, size_t count, enum measure measure);
struct balance balance_by_chance(const struct study *study, size_t shards, enum measure measure);
void collisions_count(struct findings *findings);
void hot_keys_find(struct findings *findings, uint32_t suffixes);
void traffic_follow(struct findings *findings);
void growth_follow(struct findings *findings);

/* Each shard's share of the rows written in each period, at `shard * PERIODS + period`. */
const double *traffic_timeline(struct arena *arena, const struct study *study,
                               const struct model *model);

double growth_bytes_per_day(const struct key_total *key);

/* The share of requests that are slow, if each shard that they ask is slow one time in 100. */
double traffic_slow_share(double shards_asked);

static inline bool findings_items_estimated(const struct findings *findings)
{
    const struct study *study = findings->study;
    return study_has_sort_key(study) ? study->items.level > 0 : study->keys.spilled;
}

/* Whether one measure of a scheme's loads is an estimate. */
static inline bool findings_estimated(const struct findings *findings,
                                      const struct outcome *outcome, enum measure measure)
{
    return outcome->estimated || (measure == MEASURE_KEYS && findings->study->keys.spilled) ||
           (measure == MEASURE_ITEMS && findings_items_estimated(findings));
}
