/* walk.h - for work that changes the rows that it reads: takes a table in batches of settled rows.
 */
#pragma once

#include "router/table.h"
#include "router/work.h"

enum {
    BATCH_ROWS_MAX = 512
};

struct batch {
    struct row *rows; /* as intent_settle leaves them; none is absent */
    size_t count;
    bool more;
    bytes_t last_key; /* that was read, if there is more */
};

/* Reads up to `limit` rows, and stops after the one that reaches 1 MB. They go with the scope. */
enum status batch_read(struct work *work, const struct table *table, struct cleave_key_range range,
                       size_t limit, struct batch *out);

struct walk {
    bytes_t table;
    struct buffer *cursor; /* the key to go on from; emptied at the table's end */
    /* Has a scope and a deadline of its own. After ST_CONFLICT or ST_STALE_TABLE, the batch is read
     * again. */
    enum status (*visit)(struct work *work, const struct table *table, const struct batch *batch,
                         void *context);
    void *context;
    bool ended;
};

/* Visits batches until the table ends or `duration_us` is up. ST_NOT_FOUND if there is no table. */
enum status walk_run(struct work *work, struct walk *walk, uint64_t duration_us);
