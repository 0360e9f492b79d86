/* snapshot.h - a PostgreSQL shard's snapshots: see shard/snapshot.h. */
#pragma once

#include "shard/snapshot.h"

struct snapshot *postgres_snapshot(struct shard *shard);
