/* key_totals.h - the load of every partition key, in bounded memory.
 *
 * T1. Until the memory first fills, every key is here with its whole load.
 * T2. After that, light keys are spilled: handed to the owner and forgotten, but for a sample that
 *     is chosen by hash. Every row is in the load of exactly one spilled or remaining key.
 * T3. Once finished, a key's MEASURE_KEYS is the number of keys that it stands for.
 */
#pragma once

#include "base/arena.h"
#include "cli/plan/huge.h"
#include "cli/plan/load.h"

struct key_total {
    struct load load;
    double first, last; /* the times of its rows */
    uint32_t hash;
    uint32_t size;
    char data[];
};

struct key_totals {
    const struct load *total; /* of all rows so far */
    void (*spill)(void *context, const struct key_total *key);
    void *context;

    bool spilled;
    size_t count;
    char *region; /* the keys, one after another */
    size_t used, room;
    uint64_t *slots; /* a key's hash, then 1 + its offset in words */
    size_t slot_count;
    unsigned level;     /* one light key in 2^level is sampled */
    double heavy_share; /* keys with this much of any measure are never spilled */
};

/* The first three fields are set. The memory goes with the arena. */
void key_totals_open(struct key_totals *totals, struct arena *arena, size_t memory);

/* Finding a key misses the cache twice. Call this, then later key_totals_prefetch_key. */
static inline void key_totals_prefetch(const struct key_totals *totals, uint32_t hash)
{
    huge_prefetch(&totals->slots[hash & (totals->slot_count - 1)]);
}

void key_totals_prefetch_key(const struct key_totals *totals, uint32_t hash);

/* Adds the key if it is new. Valid until the next call. */
struct key_total *key_totals_find(struct key_totals *totals, bytes_t key, uint32_t hash);

void key_totals_finish(struct key_totals *totals);

/* The key after `key`, or the first if that is NULL; NULL after the last. */
struct key_total *key_totals_next(const struct key_totals *totals, const struct key_total *key);

#define EACH_KEY(key, totals) \
    for (struct key_total * (key) = NULL; ((key) = key_totals_next(totals, key));)

static inline bytes_t key_total_bytes(const struct key_total *key)
{
    return (bytes_t){key->data, key->size};
}
