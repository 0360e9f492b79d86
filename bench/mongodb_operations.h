/* mongodb_operations.h - the operations of `cleave bench`, as MongoDB does them most cheaply.
 *
 * An item is {_id: "PARTITION KEY/SORT KEY", stamp, fill}, so that every operation uses _id. Where
 * items share a partition key they also have `pk`, to be sharded by.
 */
#pragma once

#include <mongoc/mongoc.h>
#include <stdatomic.h>

#include "cli/bench/dataset.h"

struct mongodb_worker {
    mongoc_collection_t *collection;
    const struct dataset *dataset;
    uint64_t rows;
    atomic_uint_fast64_t
        *cursor; /* of a workload that takes items in order; shared by all workers */
    struct random random;
    bson_error_t error;
};

/* Returns how many items it read or wrote, 0 if no work is left, or -1 with `error` set. */
typedef int64_t mongodb_operation(struct mongodb_worker *worker);

/* NULL if no workload has that name. */
mongodb_operation *mongodb_find_operation(const char *name);

/* What `increment` adds to, or -1. */
int64_t mongodb_read_counter(struct mongodb_worker *worker);
