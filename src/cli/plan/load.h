/* load.h - the ways in which a row, a key or a shard can be heavy. */
#pragma once

enum measure {
    MEASURE_KEYS,  /* distinct partition keys */
    MEASURE_ITEMS, /* distinct whole keys: what a table would hold */
    MEASURE_ROWS,
    MEASURE_BYTES,
    MEASURE_REQUESTS, /* one a row, unless a column gives them */
    MEASURE_COUNT
};

struct load {
    double of[MEASURE_COUNT];
};

static inline void load_add(struct load *sum, const struct load *load, double times)
{
    for (int i = 0; i < MEASURE_COUNT; i++)
        sum->of[i] += load->of[i] * times;
}
