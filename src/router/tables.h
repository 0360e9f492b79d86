/* tables.h - finds, creates, changes and deletes tables.
 *
 * A table that is handed out stays valid until the work's scope is freed, on the router's thread.
 * A name that no active table has gives ST_NOT_FOUND.
 */
#pragma once

#include "router/lifecycle.h"

/* From the router's cache if it is there, so it may be out of date. */
enum status tables_find(struct work *work, bytes_t name, const struct table **out);

/* From the catalog. It brings the cache up to date. */
enum status tables_load(struct work *work, bytes_t name, const struct table **out);

/* Up to `limit` names that are greater than `after`, ascending. */
enum status tables_list(struct work *work, bytes_t after, size_t limit, const bytes_t **names,
                        size_t *count);

/* Returns once the table is active. ST_IN_USE if the name is taken; ST_INVALID for bad settings. */
enum status tables_create(struct work *work, const struct table_definition *definition,
                          const struct table **out);

/* A new index or stream is one whose members that the router sets are zeroed. */
enum status tables_alter(struct work *work, bytes_t name, table_edit *edit, void *context,
                         const struct table **out);

/* `may_delete` can only refuse, and may be NULL. `out` is the table as it last was. On return, the
 * name is free. */
enum status tables_delete(struct work *work, bytes_t name, table_edit *may_delete, void *context,
                          const struct table **out);

struct table_size {
    uint64_t rows;
    uint64_t bytes; /* of the stored keys and values */
};

/* Counts a small table. For a large one, or if a shard is down, gives the last count known. */
enum status tables_size(struct work *work, const struct table *table, struct table_size *out);

/* Reloads the tables that tables_find gave this work. True if one was out of date, so that a
 * request that was refused for not suiting it deserves another try. */
bool tables_recheck(struct work *work);
