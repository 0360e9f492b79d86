/* edits.h - stores changes to items, with the index entries and stream records that follow. */
#pragma once

#include "item/item.h"
#include "router/transaction/atomic.h"

struct edit {
    const struct table *table;
    /* The caller sets the key. If the item is not read, the version is VERSION_ANY. */
    struct row row;
    struct item before;
    struct item after; /* if it is as before, the item is only checked */
    /* For the stream, if several writes were combined: what each but the last made of the item. */
    const struct item *between;
    size_t between_count;
    bool expired;
    bool done;
};

/* Whether an item of the table must be read before it is written. */
static inline bool edits_must_read(const struct table *table)
{
    return table->definition.guarded || definition_has_effects(&table->definition);
}

/* An empty value gives an absent item. */
static inline enum status item_of_value(struct scope *scope, bytes_t value, struct item *out)
{
    *out = (struct item){0};
    return value.size == 0 ? ST_OK : item_from_row(scope, value, out);
}

/* Sets each row, and sets `before` and `after` to its item. It waits for any commit that has locked
 * it. ST_STALE_TABLE if a table has been redefined. */
enum status edits_read(struct work *work, struct edit *edits, size_t count);

/* All or none. After ST_CONFLICT, read again and retry. */
enum status edits_commit(struct work *work, struct edit *edits, size_t count);

/* For edits of one table that need not be atomic together. After a failure, some may be `done`. */
enum status edits_commit_each(struct work *work, struct edit *edits, size_t count);

/* Whether it would store nothing. */
bool edit_is_idle(const struct edit *edit);
