/* shelf.h - a cache's lock, size and order of eviction: oldest first, with a second chance for
 * what has been used. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "base/bytes.h"

struct shelved {
    TAILQ_ENTRY(shelved) link;
    uint32_t size;
    bool used;
};

struct shelf {
    pthread_mutex_t lock;
    TAILQ_HEAD(, shelved) entries;
    size_t size;
    size_t size_limit;
};

static inline void shelf_init(struct shelf *shelf)
{
    *shelf = (struct shelf){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    TAILQ_INIT(&shelf->entries);
}

static inline void shelf_add(struct shelf *shelf, struct shelved *entry, size_t size)
{
    *entry = (struct shelved){.size = (uint32_t)size};
    TAILQ_INSERT_TAIL(&shelf->entries, entry, link);
    shelf->size += size;
}

static inline void shelf_remove(struct shelf *shelf, struct shelved *entry)
{
    TAILQ_REMOVE(&shelf->entries, entry, link);
    shelf->size -= entry->size;
}

/* The entry to evict next, or NULL if they all fit. */
static inline struct shelved *shelf_excess(struct shelf *shelf)
{
    while (shelf->size > shelf->size_limit) {
        struct shelved *oldest = TAILQ_FIRST(&shelf->entries);
        if (!oldest->used)
            return oldest;
        shelf_remove(shelf, oldest);
        shelf_add(shelf, oldest, oldest->size);
    }
    return NULL;
}
