/* lease.h - picks the one router that runs the cluster's jobs.
 *
 * It only saves work: every job is safe when two routers both think that they hold the lease.
 */
#pragma once

#include "router/routine.h"

struct lease {
    struct routine routine;
    bool held;
    uint64_t version;  /* of the row, as last written or seen */
    uint64_t since_us; /* when another's version was first seen */
};

void lease_start(struct lease *lease, struct router *router);

/* Stops renewing, so that `held` stays false. */
void lease_stop(struct task *task, struct lease *lease);

/* After that, lets another router take over without waiting. */
void lease_give_up(struct work *work, struct lease *lease);
