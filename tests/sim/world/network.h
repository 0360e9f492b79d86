/* network.h - carries calls between routers and places: slowly, twice, late, or not at all. */
#pragma once

#include "world/process.h"

/* Opens shards for the process that it is part of. */
extern const struct connector network_connector;

/* Opens shards that answer at once and meet no fault, for the simulator's own use. */
extern struct connector direct_connector;

struct traffic {
    uint64_t calls;
    uint64_t catalog_calls;
    uint64_t catalog_bytes; /* read and written */
    uint64_t fence_bytes;
    uint64_t refusals;
    uint64_t refusal_bytes;
    uint64_t rows_copied;
    uint64_t late_writes; /* that took effect */
};

/* Since the program started. */
extern struct traffic traffic;

/* Delivers every write that is still on its way. */
void network_flush(void);
