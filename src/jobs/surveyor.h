/* surveyor.h - measures the tables that have been written to. It stores each one's census, and
 * starts a move for a range table whose ranges have grown, shrunk or become uneven. */
#pragma once

#include "router/routine.h"

struct surveyor {
    struct routine routine;
    const bool *leased;
    /* A table that took long to measure rests for long, or until the shards change. */
    uint64_t membership;
    struct rest *rests;
    size_t rest_count;
    struct arena arena;
};

void surveyor_start(struct surveyor *surveyor, struct router *router);
void surveyor_stop(struct task *task, struct surveyor *surveyor);
