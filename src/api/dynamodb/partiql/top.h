/* top.h - one page of a sorted SELECT: the best items after the cursor.
 *
 * K1. It holds only what the page will return, so memory is bounded by the limit and by the page.
 * K2. Items arrive in key order, which breaks ties: a later one never displaces an equal one.
 * K3. Once the page is full, its worst rank only improves. If that bounds the keys, the shards are
 *     asked only for keys within the bound.
 */
#pragma once

#include "api/dynamodb/partiql/cursor.h"
#include "api/dynamodb/partiql/ordering.h"
#include "api/dynamodb/read/reader.h"

struct ranked {
    bytes_t rank;
    bytes_t key;
    bytes_t attributes; /* those selected */
};

struct top {
    struct ranked **items; /* in order; they go with the reader's scope */
    size_t count;
    bool full; /* so more may follow */
};

/* Reads all of the reader's plan, which it narrows, and keeps at most `limit` items. */
enum status top_read(struct reader *reader, const struct statement *statement,
                     const struct ordering *ordering, const struct cursor *after, uint64_t limit,
                     struct top *out);
