/* scan.h - reads a key range in order, merged from the shards that hold it.
 *
 * R1. Each row that exists throughout is given exactly once, whatever moves meanwhile.
 * R2. A shard that cannot answer gives an error, never an early end.
 * R3. Memory is one bounded batch for each shard.
 */
#pragma once

#include "item/item.h"
#include "router/table.h"
#include "router/work.h"

struct scan_request {
    struct cleave_key_range range;
    bool reverse;
    /* If set, only partition keys whose XXH3 (cleave_hash_key) lies in it. */
    const struct cleave_hash_range *segment;
    size_t rows_wanted; /* how many the caller expects to take, or 0 if it cannot say */
};

struct scanned {
    bytes_t key;
    struct item item; /* absent at the end of the range */
};

struct scan;

/* Borrows what the request points to. The scan goes with the work's scope. */
struct scan *scan_open(struct work *work, const struct table *table,
                       const struct scan_request *request);

/* `out` is valid until the next call. ST_STALE_TABLE is as in items.h. */
enum status scan_next(struct scan *scan, struct scanned *out);
