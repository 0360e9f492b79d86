/* split.h - cuts a busy shard's hottest range or slice where its load says, and lends one part. */
#pragma once

#include "jobs/hot/load.h"

/* The part goes to the idlest shard, and has as much load as brings one of the two to its fair
 * share: with two shards, the cut is at the median. It never divides a partition key. False if no
 * cut is worth a move. */
bool split_find(const struct load *load, size_t busy, struct shift *out);

/* The traffic that falls in the shift. */
struct usage split_usage(const struct load *load, const struct shift *shift);
