/* hot_cache.h - one loop's copies of the items that it reads most, for `cleave:hot-cache-ms`.
 *
 * H1. A copy's age counts from before its read was sent.
 * H2. A copy serves only the table version that it was read under. So it does not outlast a move,
 *     a change of settings or the table itself, once the router has heard of that.
 */
#pragma once

#include "item/item.h"
#include "router/table.h"

struct hot_cache *hot_cache_new(void);
void hot_cache_free(struct hot_cache *cache);

/* Finds a copy, perhaps of an absent item, that was read at `oldest_us` or later. `out` is valid
 * until the cache next changes. */
bool hot_cache_find(const struct hot_cache *cache, const struct table *table, bytes_t key,
                    uint64_t oldest_us, struct item *out);

/* Tells of a read that began at `read_us`. Only an item that is read again and again is kept. */
void hot_cache_offer(struct hot_cache *cache, const struct table *table, bytes_t key,
                     struct item item, uint64_t read_us);
