/* bare_store.h - a storage engine with nothing of Cleave's in the way. Any failure ends the
 * program. */
#pragma once

#include "base/arena.h"

enum {
    BARE_BATCH_MAX = 1000
};

struct bare_store {
    /* Each is one call of the engine. The reads give how many rows they found. */
    size_t (*read)(struct arena *arena, const bytes_t *keys, size_t count);
    size_t (*read_page)(struct arena *arena, bytes_t first, size_t count);
    /* Durable when it returns. */
    void (*write)(struct arena *arena, const bytes_t *keys, const bytes_t *values, size_t count);
    void (*close)(void);
};

/* A program opens one of them, once. */
const struct bare_store *bare_rocksdb_open(const char *directory, size_t memory_size);
const struct bare_store *bare_postgres_open(const char *url, const char *table);
