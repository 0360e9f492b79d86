/* shared_reads.h - lets one loop's reads of one item share a round trip.
 *
 *   GATHERING -> SENT -> answered
 *
 * D1. A consistent read joins only a flight that is gathering, so its answer is read after it
 *     began. A flight gathers until the loop's edge, and only if an earlier one is out.
 * D2. Only an item's latest flight can be joined.
 */
#pragma once

#include "base/hash_table.h"
#include "item/item.h"
#include "router/table.h"
#include "router/work.h"

static inline struct item item_copy(struct arena *arena, struct item item)
{
    if (item_exists(item))
        item.attributes = arena_copy(arena, item.attributes);
    return item;
}

/* Zeroed, it is ready. */
struct shared_reads {
    struct hash_table flights;
    struct hot_cache *cache; /* made when first needed */
};

/* Reads items from their shards, consistently. */
typedef enum status items_reader(struct work *work, const struct table *table, const bytes_t *keys,
                                 size_t count, struct item *out);

/* Gets one item: from the hot cache if the read and the table allow it, from another's round trip,
 * or by `read`. */
enum status shared_read(struct work *work, const struct table *table, bytes_t key, bool consistent,
                        items_reader *read, struct item *out);

void shared_reads_destroy(struct shared_reads *reads);
