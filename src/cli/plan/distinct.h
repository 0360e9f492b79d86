/* distinct.h - tells new 64-bit hashes from repeated ones: exactly, until its memory is full. */
#pragma once

#include "base/arena.h"
#include "cli/plan/huge.h"

struct distinct {
    uint64_t *slots;
    size_t slot_count, slots_max, count;
    unsigned level; /* only one hash in 2^level is remembered */
};

/* The memory goes with the arena. */
void distinct_open(struct distinct *set, struct arena *arena, size_t memory);

static inline bool distinct_samples(const struct distinct *set, uint64_t hash)
{
    return hash <= UINT64_MAX >> set->level;
}

static inline void distinct_prefetch(const struct distinct *set, uint64_t hash)
{
    if (distinct_samples(set, hash))
        huge_prefetch(&set->slots[hash & (set->slot_count - 1)]);
}

/* How many new hashes this one stands for: 1 or 0 while the set is exact. */
double distinct_add(struct distinct *set, uint64_t hash);
