#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"
#include "shard/embedded/rocksdb/cache.h"

enum {
    SIZE_STEP = 16,
    ROW_OVERHEAD = 48,      /* the allocator's, and the row's share of the hash buckets */
    ROWS_PER_STRIPE_MIN = 8 /* a larger row would evict too much */
};

struct cached_row {
    struct hash_entry entry;
    struct shelved shelved;
    uint64_t generation;
    uint64_t version;
    size_t value_size;
    char bytes[]; /* the key, then the value */
};

static struct row_stripe *lock_stripe(struct cache *cache, bytes_t key)
{
    /* The hash table uses the low bits. */
    struct row_stripe *stripe =
        &cache->stripes[(XXH3_64bits(key.data, key.size) >> 32) % ROW_STRIPES];
    pthread_mutex_lock(&stripe->shelf.lock);
    return stripe;
}

static struct cached_row *find(const struct row_stripe *stripe, bytes_t key)
{
    struct hash_entry *entry = hash_table_find(&stripe->rows, key);
    return entry ? CONTAINER_OF(entry, struct cached_row, entry) : NULL;
}

static void evict(struct row_stripe *stripe, struct cached_row *cached)
{
    shelf_remove(&stripe->shelf, &cached->shelved);
    hash_table_remove(&stripe->rows, &cached->entry);
    free(cached);
}

static void evict_excess(struct row_stripe *stripe)
{
    for (struct shelved *excess; (excess = shelf_excess(&stripe->shelf));)
        evict(stripe, CONTAINER_OF(excess, struct cached_row, shelved));
}

static size_t size_for(bytes_t key, size_t value_size)
{
    size_t size = sizeof(struct cached_row) + key.size + value_size;
    return (size + SIZE_STEP - 1) / SIZE_STEP * SIZE_STEP;
}

/* Most writes leave a row's size much as it was, and then no other row need be touched. */
static bool overwrite(struct cached_row *cached, uint64_t generation, const struct row *row)
{
    if (size_for(row->key, row->value.size) + ROW_OVERHEAD != cached->shelved.size)
        return false;
    cached->generation = generation;
    cached->version = row->version;
    cached->value_size = row->value.size;
    if (row->value.size)
        memcpy(cached->bytes + row->key.size, row->value.data, row->value.size);
    return true;
}

static void add(struct row_stripe *stripe, uint64_t generation, const struct row *row, bool used)
{
    size_t size = size_for(row->key, row->value.size);
    if (size > stripe->shelf.size_limit / ROWS_PER_STRIPE_MIN)
        return;
    struct cached_row *cached = must_malloc(size);
    memcpy(cached->bytes, row->key.data, row->key.size);
    hash_table_add(&stripe->rows, &cached->entry, (bytes_t){cached->bytes, row->key.size});
    shelf_add(&stripe->shelf, &cached->shelved, size + ROW_OVERHEAD);
    cached->shelved.used = used;
    overwrite(cached, generation, row);
    evict_excess(stripe);
}

bool row_cache_get(struct cache *cache, uint64_t generation, struct row *row, struct arena *arena)
{
    struct row_stripe *stripe = lock_stripe(cache, row->key);
    struct cached_row *cached = find(stripe, row->key);
    bool known = cached && cached->generation <= generation;
    if (known) {
        cached->shelved.used = true;
        row->version = cached->version;
        if (arena)
            row->value =
                arena_copy(arena, (bytes_t){cached->bytes + row->key.size, cached->value_size});
    }
    pthread_mutex_unlock(&stripe->shelf.lock);
    return known;
}

void row_cache_offer(struct cache *cache, uint64_t generation, const struct row *row)
{
    struct row_stripe *stripe = lock_stripe(cache, row->key);
    if (generation == cache->generation && !find(stripe, row->key))
        add(stripe, generation, row, false);
    pthread_mutex_unlock(&stripe->shelf.lock);
}

void row_cache_apply(struct cache *cache, uint64_t generation, const struct mutation *mutation)
{
    struct row_stripe *stripe = lock_stripe(cache, mutation->row.key);
    struct cached_row *old = find(stripe, mutation->row.key);
    bool used = old && old->shelved.used;
    if (!old || !overwrite(old, generation, &mutation->row)) {
        if (old)
            evict(stripe, old);
        if (used || (!mutation->cold && mutation->row.version != VERSION_ABSENT))
            add(stripe, generation, &mutation->row, used);
    }
    pthread_mutex_unlock(&stripe->shelf.lock);
}

void row_cache_resize(struct cache *cache, size_t size)
{
    for (struct row_stripe *stripe = cache->stripes; stripe < cache->stripes + ROW_STRIPES;
         stripe++) {
        pthread_mutex_lock(&stripe->shelf.lock);
        stripe->shelf.size_limit = size / ROW_STRIPES;
        evict_excess(stripe);
        pthread_mutex_unlock(&stripe->shelf.lock);
    }
}
