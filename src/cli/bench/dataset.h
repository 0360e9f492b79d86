/* dataset.h - the items that a benchmark stores, numbered from 0 in key order.
 *
 *   pk     "user" and ten digits
 *   sk     the item's place in its partition key
 *   stamp  drawn afresh by each write, so that no server can skip a write as a repeat
 *   fill   random letters that follow from the item's number and stamp, so any read can be checked
 */
#pragma once

#include "base/arena.h"
#include "base/random.h"

enum {
    DATASET_KEY_BYTES = 14,
    DATASET_ITEM_BYTES_MIN = 64,
    DATASET_ITEM_BYTES_MAX = 390 << 10,
    DATASET_ITEMS_MAX = 1000000000,
    /* Every stamp has nine digits. */
    DATASET_STAMP_MIN = 100000000,
    DATASET_STAMPS = 900000000
};

struct dataset {
    uint64_t items;
    uint64_t partition_items;
    uint64_t item_bytes; /* names and values, as DynamoDB counts them */
    const char *letters;
};

/* Call it once the sizes are set. */
void dataset_prepare(struct arena *arena, struct dataset *dataset);

bytes_t dataset_partition_key(const struct dataset *dataset, uint64_t item,
                              char room[DATASET_KEY_BYTES]);

static inline uint64_t dataset_sort_key(const struct dataset *dataset, uint64_t item)
{
    return item % dataset->partition_items;
}

/* False if no item has that key. */
bool dataset_find(const struct dataset *dataset, bytes_t partition_key, uint64_t sort_key,
                  uint64_t *item);

uint64_t dataset_new_stamp(struct random *random);

bytes_t dataset_fill(const struct dataset *dataset, uint64_t item, uint64_t stamp);

/* The first of `rows` neighbours near `item`, all in one partition key. */
uint64_t dataset_query_start(const struct dataset *dataset, uint64_t item, uint64_t rows);

/* The first of `rows` neighbours near `item`, from the start of a partition key. */
uint64_t dataset_range_start(const struct dataset *dataset, uint64_t item, uint64_t rows);
