/* chunk.h - hands one key range's rows to their new owners while the table serves.
 *
 *   IN_TRANSIT -> fenced -> copied -> HANDED_OVER -> cleaned
 *        '----------'---------'-----> RETURNED ----> cleaned
 *
 * M1. At most one shard accepts a row's writes.
 * M2. The map names the destination only once it durably holds every acknowledged write.
 * M3. Each attempt starts by publishing a version, and its calls carry the version that its own
 *     step published. Fences then refuse whatever an earlier attempt still has in flight.
 * M4. Before a shard gets a row that it does not own, or loses one that it holds, the table's
 *     record lists it as dirty.
 */
#pragma once

#include "router/catalog/table_row.h"

struct chunk_limits {
    size_t rows; /* on each source */
    size_t size; /* on all together */
};

struct chunk_result {
    uint64_t rows_moved;
    uint64_t transit_us;
    bool full;  /* it ended at a limit */
    bool clean; /* the record's dirty range has been cleaned */
};

/* Moves the first rows of `range`, in which the map and the target have one layout each. The table
 * has no transit, and is clean. Leaves `table` as it was last published. */
enum status chunk_move(struct work *work, struct table *table, const struct cluster *cluster,
                       struct cleave_key_range range, struct chunk_limits limits,
                       struct chunk_result *out);

static inline bool chunk_is_in_transit(const struct table *table)
{
    return table->state == TABLE_ACTIVE && table->move && !range_empty(table->move->transit);
}

/* Returns any rows in transit to their sources. */
enum status chunk_return(struct work *work, struct table *table);

/* The same, and then deletes whatever the dirty shards hold and do not own. It passes over any
 * that has been forgotten. */
enum status chunk_clean(struct work *work, struct table *table);
