/* turns.h - keeps routers that write one item from starving each other.
 *
 * A write reads the item, and commits if it has not changed. Against routers nearer the shard, that
 * can fail every time. So a router that has been kept waiting takes a numbered ticket in the
 * catalog, and routers that keep writing the item look for tickets now and then, and make way.
 *
 * It is only advice. Correctness rests on the commit's check, and a failure here is ignored.
 */
#pragma once

#include "router/work.h"

/* The items that one loop has written lately. Zeroed, it is ready. */
struct turns {
    struct recent_write {
        uint64_t item;
        uint64_t tried_us;
        unsigned tries; /* since it last looked for tickets */
    } recent[64];
    uint64_t resume_us; /* after the catalog has failed */
};

/* One batch's wait. The caller sets `name`, which tells the item from all others. */
struct turn_wait {
    bytes_t name;
    uint64_t start_us;
    bytes_t ticket;
    uint64_t ticket_us; /* when it came first */
};

/* Call it before each attempt. It waits while another router's ticket comes first. */
void turn_await(struct work *work, struct turn_wait *wait);

void turn_end(struct work *work, struct turn_wait *wait);
