/* mover.h - drives a table's map to its move's target, chunk by chunk, from whatever is stored. */
#pragma once

#include "router/catalog/table_row.h"

struct mover {
    /* Chunks are sized by time, between these sizes in bytes. */
    size_t chunk_size_min;
    size_t chunk_size_max;
    const bool *may_continue;

    size_t chunk_size;
    uint64_t resume_us; /* the throttle allows no chunk before this */
};

/* Works on the table's move for a while. It stops early if the move ends, is paused, or was planned
 * for other shards or settings. After any failure, call it again. */
enum status mover_run(struct work *work, struct mover *mover, bytes_t name);
