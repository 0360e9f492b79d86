/* check_index.h - compares items with their index entries, while both may be written. */
#pragma once

#include "router/table.h"
#include "router/work.h"
#include "shard/shard.h"

/* Counts the items, among these rows of the table, that lack an entry or have a wrong one. */
enum status check_items_indexed(struct work *work, const struct table *table,
                                const struct row *rows, size_t count, uint64_t *faults);

/* Counts the entries, among these rows of an index's table, that no item accounts for. */
enum status check_entries_wanted(struct work *work, const struct table *entries,
                                 const struct row *rows, size_t count, uint64_t *faults);
