#include "router/heat/hot_cache.h"

#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/size.h"
#include "runtime/loop.h"

#define CACHED_SIZE_MAX (4 * MIB)
/* An item is hot once its slot has seen it this often, with no longer pause than that. */
#define HOT_READS 3
#define PAUSE_MAX_US SECOND_US

enum {
    SLOTS = 2048
};

struct copy {
    uint64_t table_id;
    uint64_t table_version;
    uint64_t read_us;
    bytes_t key;
    struct item item;
    char bytes[];
};

struct slot {
    uint64_t hash; /* of the key that was read last */
    uint64_t seen_us;
    unsigned reads;
    struct copy *copy; /* perhaps of another key */
};

struct hot_cache {
    size_t size;
    size_t hand; /* the next slot to empty when room is needed */
    struct slot slots[SLOTS];
};

struct hot_cache *hot_cache_new(void)
{
    return must_calloc(1, sizeof(struct hot_cache));
}

static void empty(struct hot_cache *cache, struct slot *slot)
{
    if (slot->copy)
        cache->size -= slot->copy->key.size + slot->copy->item.attributes.size;
    free(slot->copy);
    slot->copy = NULL;
}

void hot_cache_free(struct hot_cache *cache)
{
    for (size_t i = 0; cache && i < SLOTS; i++)
        empty(cache, &cache->slots[i]);
    free(cache);
}

static uint64_t hash_of(const struct table *table, bytes_t key)
{
    return XXH3_64bits_withSeed(key.data, key.size, table->id);
}

bool hot_cache_find(const struct hot_cache *cache, const struct table *table, bytes_t key,
                    uint64_t oldest_us, struct item *out)
{
    const struct copy *copy = cache->slots[hash_of(table, key) % SLOTS].copy;
    if (!copy || copy->table_id != table->id || copy->table_version != table->version ||
        copy->read_us < oldest_us || !bytes_equal(copy->key, key))
        return false;
    *out = copy->item;
    return true;
}

void hot_cache_offer(struct hot_cache *cache, const struct table *table, bytes_t key,
                     struct item item, uint64_t read_us)
{
    uint64_t hash = hash_of(table, key);
    struct slot *slot = &cache->slots[hash % SLOTS];
    struct item kept;
    bool again = slot->hash == hash && read_us <= slot->seen_us + PAUSE_MAX_US;
    *slot = (struct slot){hash, read_us, again ? LEAST(slot->reads + 1, HOT_READS) : 1, slot->copy};
    if (hot_cache_find(cache, table, key, read_us + 1, &kept) ||
        (slot->reads < HOT_READS && !hot_cache_find(cache, table, key, 0, &kept)))
        return;

    size_t size = key.size + item.attributes.size;
    empty(cache, slot);
    while (cache->size + size > CACHED_SIZE_MAX)
        empty(cache, &cache->slots[cache->hand++ % SLOTS]);
    struct copy *copy = must_malloc(sizeof *copy + size);
    *copy = (struct copy){table->id, table->version, read_us, {copy->bytes, key.size}, {{0}, 0}};
    memcpy(copy->bytes, key.data, key.size);
    if (item_exists(item)) {
        copy->item = item;
        copy->item.attributes.data =
            memcpy(copy->bytes + key.size, item.attributes.data, item.attributes.size);
    }
    cache->size += size;
    slot->copy = copy;
}
