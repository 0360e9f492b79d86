#include "cli/bench/key_chooser.h"

#include <math.h>

#define ZIPF_EXPONENT 0.99

/* A prime above any count of items, so that multiplying by it permutes them. */
#define SCATTER UINT64_C(0x9e3779b97f4a7c55)

const char *const key_distribution_names[KEY_DISTRIBUTIONS] = {
    [KEYS_UNIFORM] = "uniform",
    [KEYS_ZIPF] = "zipf",
    [KEYS_SEQUENTIAL] = "sequential",
    [KEYS_LATEST] = "latest",
};

static double weight_integral(double rank)
{
    return pow(rank, 1 - ZIPF_EXPONENT) / (1 - ZIPF_EXPONENT);
}

/* Hörmann and Derflinger's rejection-inversion: exact, and with no table to build. */
static uint64_t zipf_rank(struct random *random, uint64_t count)
{
    double low = weight_integral(1.5) - 1, high = weight_integral((double)count + 0.5);
    for (;;) {
        double area = low + (high - low) * (double)(random_next(random) >> 11) * 0x1p-53;
        double rank = round(pow(area * (1 - ZIPF_EXPONENT), 1 / (1 - ZIPF_EXPONENT)));
        rank = fmin(fmax(rank, 1), (double)count);
        if (area >= weight_integral(rank + 0.5) - pow(rank, -ZIPF_EXPONENT))
            return (uint64_t)rank - 1;
    }
}

uint64_t key_chooser_next(struct key_chooser *chooser, uint64_t items)
{
    switch (chooser->distribution) {
    case KEYS_ZIPF:
        return (uint64_t)((__uint128_t)zipf_rank(&chooser->random, items) * SCATTER % items);
    case KEYS_SEQUENTIAL:
        return chooser->chosen++ % items;
    case KEYS_LATEST:
        return items - 1 - zipf_rank(&chooser->random, items);
    default:
        return random_below(&chooser->random, items);
    }
}
