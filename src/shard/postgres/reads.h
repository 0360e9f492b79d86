/* reads.h - a batch of reads: one statement for all fences and gets, then one for each scan. */
#pragma once

#include "shard/postgres/lane.h"

extern const struct traffic read_traffic;
