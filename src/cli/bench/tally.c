#include "cli/bench/tally.h"

#include <math.h>
#include <sys/param.h>
#include <time.h>

static uint64_t clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t tally_now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

struct tally *tally_new(struct arena *arena, const char *workload, uint64_t interval_ms)
{
    struct tally *tally = ARENA_NEW(arena, struct tally, 1);
    tally->arena = arena;
    tally->workload = workload;
    tally->interval_ms = interval_ms;
    return tally;
}

void tally_start(struct tally *tally)
{
    tally->started_at = (double)clock_ns(CLOCK_REALTIME) / 1e9;
    tally->started_ns = tally_now_ns();
    tally->cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

void tally_stop(struct tally *tally)
{
    tally->elapsed_ns = tally_now_ns() - tally->started_ns;
    tally->cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - tally->cpu_ns;
}

static size_t bucket_of(uint64_t ns)
{
    int dropped_bits = MAX(63 - __builtin_clzll(ns | 1) - TALLY_PRECISION_BITS, 0);
    return ((size_t)dropped_bits << TALLY_PRECISION_BITS) + (ns >> dropped_bits);
}

static uint64_t bucket_top_ns(size_t bucket)
{
    size_t dropped_bits = MAX(bucket >> TALLY_PRECISION_BITS, 1) - 1;
    return ((bucket - (dropped_bits << TALLY_PRECISION_BITS) + 1) << dropped_bits) - 1;
}

void tally_success(struct tally *tally, uint64_t began_ns, uint64_t ended_ns, uint64_t items)
{
    uint64_t latency_ns = ended_ns - began_ns;
    tally->operations++;
    tally->items += items;
    tally->total_ns += latency_ns;
    tally->longest_ns = MAX(tally->longest_ns, latency_ns);
    tally->buckets[bucket_of(latency_ns)]++;
    if (!tally->interval_ms)
        return;

    size_t index = (ended_ns - tally->started_ns) / (tally->interval_ms * 1000000);
    while (tally->interval_count <= index)
        (void)ARENA_PUSH(tally->arena, tally->timeline, tally->interval_count);
    struct tally_interval *interval = &tally->timeline[index];
    interval->operations++;
    interval->longest_ns = MAX(interval->longest_ns, latency_ns);
}

void tally_error(struct tally *tally, const char *why)
{
    if (tally->errors++ == 0)
        tally->first_error = arena_copy(tally->arena, bytes_of(why)).data;
}

uint64_t tally_percentile_ns(const struct tally *tally, double percent)
{
    uint64_t wanted = (uint64_t)ceil((double)tally->operations * percent / 100), seen = 0;
    size_t bucket = 0;
    while ((seen += tally->buckets[bucket]) < wanted)
        bucket++;
    return MIN(bucket_top_ns(bucket), tally->longest_ns);
}
