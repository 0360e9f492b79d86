/* random.h - seeded pseudo-random numbers (SplitMix64). Not for secrets. */
#pragma once

#include <stdint.h>

struct random {
    uint64_t state;
};

/* One generator gives every 64-bit value once before it repeats any. */
static inline uint64_t random_next(struct random *random)
{
    uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

static inline uint64_t random_below(struct random *random, uint64_t bound)
{
    return (uint64_t)(((__uint128_t)random_next(random) * bound) >> 64);
}
