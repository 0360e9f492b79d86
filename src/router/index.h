/* index.h - a secondary index is a hidden table, which is written in one transaction with the item.
 *
 * An entry's key is the item's index key and then its table key, each as key_encode writes it. The
 * entry is the projected item, which always has the attributes of both keys. The hidden table's own
 * key schema is the index's alone.
 */
#pragma once

#include "item/item.h"
#include "router/table.h"
#include "router/work.h"

/* The table of the index's entries, for scans and for tables_size. ST_STALE_TABLE if it is gone. */
enum status index_table(struct work *work, const struct table *table, const struct index *index,
                        const struct table **out);

struct index_entry {
    bytes_t key;      /* empty if the item is not in the index */
    struct item item; /* may borrow the item's attributes */
};

/* `key` is the item's own. An item that is absent, or lacks a valid index key, has no entry. */
struct index_entry index_entry_of(struct arena *arena, const struct table *table,
                                  const struct index *index, bytes_t key, struct item item);

bool index_projects(const struct table *table, const struct index *index, bytes_t attribute);

/* ST_INVALID, in DynamoDB's words, if the item has an attribute of an index's key with a value that
 * the index cannot take. What was already so `before`, which may be absent, is let be. Every write
 * checks this. */
enum status indexes_check(struct scope *scope, const struct table *table, struct item before,
                          struct item item);
