/* tally.h - what one workload did: its operations, its errors and its latencies. */
#pragma once

#include "base/arena.h"

enum {
    /* Each doubling of latency has 2^7 buckets, so a percentile is right to within 1%. */
    TALLY_PRECISION_BITS = 7,
    TALLY_BUCKETS = (64 - TALLY_PRECISION_BITS + 1) << TALLY_PRECISION_BITS
};

struct tally_interval {
    uint64_t operations;
    uint64_t longest_ns;
};

struct tally {
    struct arena *arena;
    const char *workload;
    uint64_t operations; /* that succeeded. Only they count towards latencies */
    uint64_t items;
    uint64_t errors;
    const char *first_error;

    double started_at; /* Unix time */
    uint64_t started_ns, elapsed_ns;
    uint64_t cpu_ns; /* of this process */

    uint64_t total_ns, longest_ns;
    uint64_t buckets[TALLY_BUCKETS];

    uint64_t interval_ms;
    struct tally_interval *timeline; /* by when each operation ended */
    size_t interval_count;
};

uint64_t tally_now_ns(void);

/* Keeps a timeline unless `interval_ms` is 0. */
struct tally *tally_new(struct arena *arena, const char *workload, uint64_t interval_ms);

void tally_start(struct tally *tally);
void tally_stop(struct tally *tally);

void tally_success(struct tally *tally, uint64_t began_ns, uint64_t ended_ns, uint64_t items);

/* Copies `why`. */
void tally_error(struct tally *tally, const char *why);

uint64_t tally_percentile_ns(const struct tally *tally, double percent);
