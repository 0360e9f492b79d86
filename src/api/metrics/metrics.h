/* metrics.h - counts requests, for each operation and table.
 *
 * Each loop counts by itself, with no lock and no atomic. A scrape visits the loops in turn.
 */
#pragma once

#include "base/hash_table.h"
#include "router/call_counts.h"
#include "router/work.h"

/* Stands for the operation of a request that was refused before it was known. */
#define NO_OPERATION "none"

enum {
    STATUS_COUNT = ST_DAMAGED + 1,
    DURATION_BOUND_COUNT = 16
};

extern const uint64_t duration_bounds_us[DURATION_BOUND_COUNT];

struct request_record {
    const char *operation; /* static, or NULL */
    enum status status;
    uint64_t duration_us;
    struct cost cost;
};

/* A request on several tables counts in full for each. */
struct tally {
    uint64_t requests;
    uint64_t faults;
    uint64_t duration_us;
    uint64_t rows_read;
    uint64_t shards_asked;
};

struct operation_series {
    const char *operation;
    struct tally tally;
    uint64_t outcomes[STATUS_COUNT];
    uint64_t durations[DURATION_BOUND_COUNT + 1]; /* each counts in its first bucket alone */
};

struct table_series {
    struct hash_entry entry;
    bytes_t table;
    const char *operation;
    struct tally tally;
};

struct shard_series {
    const char *shard;
    struct call_counts counts;
    size_t calls_in_flight;
};

struct series_set {
    struct arena *arena;
    struct operation_series *operations;
    size_t operation_count;
    struct table_series **tables;
    size_t table_count;
    struct hash_table tables_by_name;
    /* Only in a total. */
    struct shard_series *shards;
    size_t shard_count;
    size_t task_count;
};

struct metrics_registry;
struct metrics;

/* Goes with the arena. */
struct metrics_registry *metrics_registry_new(struct arena *arena);

/* These three are called on the router's loop, which keeps running from the first to the last. */
struct metrics *metrics_join(struct metrics_registry *registry, struct router *router);
void metrics_record(struct metrics *metrics, const struct request_record *record);
void metrics_leave(struct task *task, struct metrics *metrics);

/* The sum over all loops, in the work's scope. */
const struct series_set *metrics_total(struct work *work, struct metrics_registry *registry);

/* Such as "ok" or "throttled". */
const char *metrics_outcome_name(enum status status);
