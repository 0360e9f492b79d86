/* call_counts.h - what one router has asked of one shard, for metrics. */
#pragma once

#include "shard/shard.h"

struct call_counts {
    uint64_t calls[SHARD_DROP + 1]; /* by kind */
    uint64_t rows_read;
    uint64_t rows_written; /* counted where rows are routed, since a commit may span shards */
    uint64_t rows_moved;
    uint64_t conflicts;
    uint64_t stale_maps;
    uint64_t failures;
};

/* The call has ended. */
static inline void call_counts_add(struct call_counts *counts, const struct shard_call *call)
{
    counts->calls[call->kind]++;
    if (call->status == ST_CONFLICT)
        counts->conflicts++;
    else if (call->status == ST_STALE_MAP)
        counts->stale_maps++;
    else if (call->status != ST_OK)
        counts->failures++;
    else if (call->kind == SHARD_GET)
        counts->rows_read += call->get.count;
    else if (call->kind == SHARD_SCAN)
        counts->rows_read += call->scan.count;
    else if (call->kind == SHARD_COMMIT && call->commit.bulk)
        counts->rows_moved += call->commit.count;
}
