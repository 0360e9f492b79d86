/* surveyor.h - measures the tables that have been written to. It stores each one's census, and
 * starts a move for a range table whose ranges have grown, shrunk or become uneven. */
#pragma once

#include "router/routine.h"

enum {
    RESTING_TABLES_MAX = 64
};

struct surveyor {
    struct routine routine;
    const bool *leased;
    /* A table that took long to measure rests for long. Tables may share a slot. */
    uint64_t rest_until_us[RESTING_TABLES_MAX];
};

void surveyor_start(struct surveyor *surveyor, struct router *router);
