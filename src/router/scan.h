/* scan.h - reads the items of a key range in order, merged from the shards that hold it.
 *
 * R1. Each item that exists throughout is given exactly once, whatever moves meanwhile.
 * R2. A shard that cannot answer gives an error, never an early end.
 * R3. Memory is one bounded batch for each shard.
 */
#pragma once

#include "item/item.h"
#include "router/merge.h"

struct scanned {
    bytes_t key;
    struct item item; /* absent at the end of the range */
};

/* Takes the next item from a merge of whole rows. `out` is valid until the next call.
 * ST_STALE_TABLE is as in items.h. */
enum status scan_next(struct work *work, struct merge *merge, struct scanned *out);
