/* atomic.h - commits rows of any tables and shards, all or none.
 *
 * Rows that can share a commit take one. Others take two phases: a pending decision, an intent in
 * each row (those that are only checked too), the decision to commit, and the resolution. A commit
 * that cannot lock a row gives up rather than wait, so none deadlocks.
 *
 * A1. A table is guarded, and the row's shard fenced to say so, before the row gets an intent. A
 *     row of a guarded table is read before it is written, so no write ignores a lock.
 */
#pragma once

#include "router/transaction/intent.h"

struct atomic {
    struct row_op *ops;
    size_t count;
    struct raised_fence *fences; /* so that each is raised once */
    size_t fence_count;
};

/* Adds a check that passes for any row. The caller makes it a change, or has it read. It is valid
 * until the next is added. */
struct row_op *atomic_add(struct work *work, struct atomic *atomic, const struct table *table,
                          bytes_t key);

/* Adds a check of a row that was read, and settled, before. */
struct row_op *atomic_add_read(struct work *work, struct atomic *atomic, const struct table *table,
                               const struct row *row);

/* The same, for what intents_read has left. */
struct row_op *atomic_add_checked(struct work *work, struct atomic *atomic,
                                  const struct row_op *check);

/* After ST_CONFLICT or ST_STALE_TABLE, nothing has changed: read again and retry. */
enum status atomic_commit(struct work *work, struct atomic *atomic);

/* Makes sure that the row's shard takes no more writes made under an older definition. */
enum status atomic_shut_out_old_writers(struct work *work, struct atomic *atomic,
                                        const struct table *table, bytes_t key);
