/* steward.h - brings the cluster to what its catalog asks for: plans and runs moves, and finishes
 * the creations, deletions, joins and drains that are under way. It keeps nothing that matters. */
#pragma once

#include "jobs/move/mover.h"
#include "router/routine.h"

/* Holds, in words, why the steward is not getting on. Absent when all is well. */
#define TROUBLE_KEY BYTES("trouble")

struct steward {
    struct routine routine;
    const bool *leased;
    struct mover mover;
    unsigned races; /* passes in a row that lost one */

    /* As of the last pass that left nothing to do. */
    uint64_t cluster_version;
    uint64_t attention;
    uint64_t next_pass_us;
};

void steward_start(struct steward *steward, struct router *router);
