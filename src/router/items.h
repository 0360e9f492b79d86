/* items.h - reads and writes items by key. Each is linearizable.
 *
 * These follow rows that move. They give ST_STALE_TABLE, with that item untouched, if the table was
 * deleted or redefined: the caller finds the table again and checks its request afresh.
 */
#pragma once

#include "item/expression.h"
#include "router/table.h"
#include "router/work.h"

/* Asks all the shards at once. An absent item comes back zeroed. */
enum status items_get(struct work *work, const struct table *table, const bytes_t *keys,
                      size_t count, bool consistent, struct item *out);

enum write_kind {
    WRITE_PUT,
    WRITE_UPDATE,
    WRITE_DELETE,
    WRITE_CHECK, /* only in a transaction */
};

struct write {
    enum write_kind kind;
    bytes_t key;
    struct item item;                  /* the item to put; for an update, the key's attributes */
    const struct update *update;       /* NULL only creates the item if it is absent */
    const struct condition *condition; /* or NULL */
    bool wants_before; /* without it, `before` is sure only on a table with an index */

    /* Results. `before` is also set with ST_CONDITION_FAILED. */
    struct item before;
    struct item after;
    bool done;
};

/* Works out the write's results from the item as it is. */
enum status write_apply(struct scope *scope, const struct table *table, struct write *write,
                        struct item before);

/* Writes that queue for one item are applied in order and committed once. */
enum status items_write(struct work *work, const struct table *table, struct write *write);

/* Puts and deletes with distinct keys and no conditions, sent to all the shards at once. Skips
 * those that are `done`. After a failure, some may be done. */
enum status items_write_batch(struct work *work, const struct table *table, struct write *writes,
                              size_t count);
