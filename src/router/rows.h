/* rows.h - reads and commits rows of any tables on the shards that own them, following moves. */
#pragma once

#include "router/table_cache.h"

struct row_op {
    const struct table *table; /* from the cache; replaced by later versions as they are met */
    struct change change;      /* a read uses only the row */
    bytes_t seen; /* the value that `change.expected` stands for; empty if the row is absent */
    /* The change was worked out from the table's definition, so it must still have that one. */
    bool needs_definition;
    enum status status;
};

/* Makes the change store `value`, or delete the row if that is empty. */
void row_op_set(struct work *work, struct row_op *op, bytes_t value);

/* Sets each row's value and version. The rows on different shards are not read at one moment. */
enum status rows_get(struct work *work, struct row_op *ops, size_t count);

/* Commits the changes, atomically for each group that can share a commit. Sets each status, and
 * returns the worst. No two changes have one table and key. */
enum status rows_commit(struct work *work, struct row_op *ops, size_t count);

/* The same, if all can share one commit. Otherwise does nothing, and sets `apart`. */
enum status rows_commit_together(struct work *work, struct row_op *ops, size_t count, bool *apart);

/* The shard that owns `key`, once it is not in transit. */
enum status rows_owner(struct work *work, const struct table **table, bytes_t key, uint32_t *out);
