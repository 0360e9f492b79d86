/* fetcher.h - reads a local index's entries together with their whole items, from the table. */
#pragma once

#include "api/dynamodb/read/source.h"
#include "router/scan.h"

enum {
    FETCHES_MAX = 25
};

/* Zeroed, it is ready. It serves one merge after another. */
struct fetcher {
    struct scope *scope;
    struct scanned *entries;
    struct item *items;
    size_t next, count;
};

/* As scan_next, but it reads ahead by at most `wanted` entries, if that is not 0. `item` is absent
 * if it has left that place in the index since the entry was read. */
enum status fetcher_next(struct work *work, struct fetcher *fetcher, const struct source *source,
                         struct merge *merge, size_t wanted, struct scanned *entry,
                         struct item *item);
