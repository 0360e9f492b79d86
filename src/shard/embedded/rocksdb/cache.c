#include "shard/embedded/rocksdb/cache.h"

void cache_init(struct cache *cache)
{
    *cache = (struct cache){0};
    shelf_init(&cache->runs.shelf);
    for (size_t i = 0; i < ROW_STRIPES; i++)
        shelf_init(&cache->stripes[i].shelf);
}

void cache_destroy(struct cache *cache)
{
    cache_resize(cache, 0, 0);
    hash_table_clear(&cache->runs.by_start, NULL);
    for (size_t i = 0; i < ROW_STRIPES; i++)
        hash_table_clear(&cache->stripes[i].rows, NULL);
}

void cache_resize(struct cache *cache, size_t rows_size, size_t runs_size)
{
    row_cache_resize(cache, rows_size);
    run_cache_resize(cache, runs_size);
}

/* What an erased range leaves here is never asked for (E3), and ages out. */
uint64_t cache_apply(struct cache *cache, const struct mutation *first)
{
    uint64_t generation = ++cache->generation;
    for (const struct mutation *mutation = first; mutation; mutation = mutation->next) {
        row_cache_apply(cache, generation, mutation);
        run_cache_evict(cache, mutation->row.key);
    }
    return generation;
}
