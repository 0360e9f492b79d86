/* deal.h - the hash space as equal units, held in runs by shards that each have a target. */
#pragma once

#include "cleave/placement.h"

#pragma GCC visibility push(hidden)

struct hand {
    uint32_t shard;
    uint32_t weight;
    uint32_t held;
    uint32_t target;
};

struct deal {
    uint32_t units;
    struct hand hands[CLEAVE_SHARDS_MAX]; /* by ascending shard */
    size_t hand_count;
    /* Until the deal closes, `first` counts units and `shard` indexes `hands`. */
    struct cleave_slice *runs;
    size_t run_count;
};

/* Starts from `previous`. Units whose owner is not among `members` are free. `room` holds two runs
 * for each member and one more than `previous`. */
void cleave_deal_open(struct deal *deal, uint32_t units, const struct cleave_slice *previous,
                      size_t previous_count, const struct cleave_member *members,
                      size_t member_count, struct cleave_slice *room);

/* Brings each hand to its target, which must add up to all units. A hand gives or takes, never
 * both. Leaves slices in the room, and returns how many. */
size_t cleave_deal_close(struct deal *deal);

#pragma GCC visibility pop
