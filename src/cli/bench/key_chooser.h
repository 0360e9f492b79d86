/* key_chooser.h - which item the next operation is on. */
#pragma once

#include "base/random.h"

enum key_distribution {
    KEYS_UNIFORM,
    KEYS_ZIPF,       /* YCSB's exponent of 0.99, with the popular items scattered */
    KEYS_SEQUENTIAL, /* in key order, over and over */
    KEYS_LATEST,     /* Zipf, with the last item the most popular */
    KEY_DISTRIBUTIONS
};

extern const char *const key_distribution_names[KEY_DISTRIBUTIONS];

struct key_chooser {
    enum key_distribution distribution;
    struct random random;
    uint64_t chosen;
};

/* An item below `items`, which may change from call to call. */
uint64_t key_chooser_next(struct key_chooser *chooser, uint64_t items);
