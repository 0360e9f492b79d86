/* trend.h - tells writes that keep moving along the keys, as timestamps do, from those that stay.
 */
#pragma once

#include "jobs/hot/load.h"

struct trend {
    enum {
        TREND_NONE,
        TREND_RISING,
        TREND_FALLING
    } direction;
    bytes_t front; /* nine tenths of the newest writes lie behind this key */
    bytes_t rear;  /* and as many ahead of this one */
    double rate;   /* of the newest writes */
};

/* Of the writes in `range` that are salted, or of those that are not. */
struct trend trend_in(const struct load *load, struct cleave_key_range range, bool salted);
