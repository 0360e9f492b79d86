/* snapshots.h - a store's snapshots, over any engine. */
#pragma once

#include "shard/embedded/engine.h"
#include "shard/snapshot.h"
#include "shard/workers.h"

/* Its scans run on `readers`, or at once if that is NULL. */
struct snapshot *store_snapshot_new(struct engine *engine, struct workers *readers);
