/* balance.c - how uneven shards are, and how uneven chance alone would leave them. */
#include "cli/plan/findings.h"

#include <math.h>

struct balance balance_of(const struct load *shards, size_t count, enum measure measure)
{
    double sum = 0, most = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += shards[i].of[measure];
        most = fmax(most, shards[i].of[measure]);
    }
    if (sum <= 0)
        return (struct balance){1, 0};
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(shards[i].of[measure] - mean, 2);
    return (struct balance){most / mean, sqrt(squares / (double)count) / mean};
}

/* The mean of the greatest of `count` standard normal values, as the integral of its tail. */
static double expected_greatest(size_t count)
{
    enum {
        REACH = 8,
        STEPS = 100
    };
    double mean = -REACH;
    for (int i = -REACH * STEPS; i < REACH * STEPS; i++)
        mean += (1 - pow(erfc(-(i + 0.5) / STEPS / M_SQRT2) / 2, (double)count)) / STEPS;
    return mean;
}

struct balance balance_by_chance(const struct study *study, size_t shards, enum measure measure)
{
    if (study->total.of[measure] <= 0 || shards == 1)
        return (struct balance){1, 0};
    double count = (double)shards,
           unit = sqrt(study->squares.of[measure]) / study->total.of[measure];
    /* With fewer keys than shards the normal curve is no guide, but one shard must hold a key. */
    double fullest = fmax(1 + unit * sqrt(count) * expected_greatest(shards), count * unit * unit);
    return (struct balance){fmin(fullest, count), unit * sqrt(count - 1)};
}
