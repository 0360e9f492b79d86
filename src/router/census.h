/* census.h - the last count of a table's rows on each shard, kept in the catalog. */
#pragma once

#include "router/catalog/catalog.h"
#include "router/tables.h"

struct shard_size {
    uint32_t shard;
    struct table_size size;
};

struct census {
    struct shard_size *shards;
    size_t count;
    bool exact; /* it was counted just now */
};

void census_add(struct arena *arena, struct census *census, uint32_t shard, struct table_size size);
struct table_size census_total(const struct census *census);

/* The last count stored, which may be none. */
enum status census_read(struct work *work, uint64_t table_id, struct census *out);

/* Counts a small table. For a large one, or if a shard is down, gives the last count stored. */
enum status census_take(struct work *work, const struct table *table, struct census *out);

struct change census_change(struct work *work, uint64_t table_id, const struct census *census);
struct change census_forget(struct arena *arena, uint64_t table_id);
