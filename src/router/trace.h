/* trace.h - what each shard did for one read, for EXPLAIN ANALYZE. */
#pragma once

#include "router/link.h"

struct shard_trace {
    uint32_t shard;
    size_t calls;
    size_t rows_read;
    uint64_t time_us; /* from each call's start to its end, summed */
};

/* Zeroed, it is ready. */
struct trace {
    struct shard_trace *shards; /* in the order in which they were first asked */
    size_t count;
};

/* Runs scans together, as calls_run does, and times each. Each call has a scope of its own. */
void trace_scans(struct work *work, struct trace *trace, struct call *calls, size_t count);
