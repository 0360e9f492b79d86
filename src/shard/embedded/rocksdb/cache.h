/* cache.h - recent rows and scan results, in front of RocksDB, which is many times slower.
 *
 * Each write makes a new generation of the database, and a reader reads one generation.
 *
 * C1. An entry is true of every generation from its own to the latest. So a reader of an older one
 *     than the entry's passes it by.
 * C2. A write is applied here before any reader is given its generation.
 * C3. From the moment that begins, readers of older generations add nothing.
 */
#pragma once

#include <stdatomic.h>

#include "shard/embedded/engine.h"
#include "shard/embedded/rocksdb/shelf.h"

enum {
    ROW_STRIPES = 16,
    SIGHTINGS = 16384
};

/* Rows by key, absent ones too. */
struct row_stripe {
    struct shelf shelf;
    struct hash_table rows;
};

/* Runs: disjoint key ranges, each with all its rows. A write evicts the run that it falls in. */
struct run_cache {
    struct shelf shelf;
    void *tree;                            /* search.h's */
    struct hash_table by_start;            /* most scans that repeat start where they did before */
    _Atomic uint16_t sightings[SIGHTINGS]; /* hashes of where recent scans started */
};

struct cache {
    _Atomic uint64_t generation;
    struct run_cache runs;
    struct row_stripe stripes[ROW_STRIPES];
};

void cache_init(struct cache *cache);
void cache_destroy(struct cache *cache);

/* Evicts what no longer fits. */
void cache_resize(struct cache *cache, size_t rows_size, size_t runs_size);

/* Returns the generation that the mutations make. */
uint64_t cache_apply(struct cache *cache, const struct mutation *first);

/* False if it does not know. The value is copied to `arena`, unless that is NULL. */
bool row_cache_get(struct cache *cache, uint64_t generation, struct row *row, struct arena *arena);
void row_cache_offer(struct cache *cache, uint64_t generation, const struct row *row);

/* Keeping what a scan read costs a good part of reading it, and evicts something else. So a scan
 * that is new keeps nothing but, now and then, RocksDB's blocks: those in demand then gather. One
 * that had to start again, to wait for the disk, is no longer new. */
enum keeping {
    KEEP_NOTHING,
    KEEP_BLOCKS,
    KEEP_RUN /* and the blocks */
};
enum keeping cache_judge_scan(struct cache *cache, struct cleave_key_range range,
                              const struct shard_scan *scan);

/* False, with the page untouched, unless it can answer the whole scan. */
bool run_cache_scan(struct cache *cache, uint64_t generation, struct cleave_key_range range,
                    struct page *page);
void run_cache_offer(struct cache *cache, uint64_t generation, struct cleave_key_range range,
                     const struct page *page);

/* For cache.c. */
void row_cache_resize(struct cache *cache, size_t size);
void row_cache_apply(struct cache *cache, uint64_t generation, const struct mutation *mutation);
void run_cache_resize(struct cache *cache, size_t size);
void run_cache_evict(struct cache *cache, bytes_t key);
