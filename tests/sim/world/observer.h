/* observer.h - the simulator's own router, whose calls end at once and meet no fault. */
#pragma once

#include "router/work.h"

typedef void story(struct work *observer);

/* Runs the story in a new world, and then ends every process. Gives the world's digest. */
uint64_t observer_run(uint64_t seed, bool tracing, story *told);

/* Makes a cluster of the first places, and joins it. */
void observer_found_cluster(struct work *observer, size_t shard_count);
