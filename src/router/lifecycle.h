/* lifecycle.h - takes a table from stored to served, and from deleted to gone.
 *
 *   CREATING -> ACTIVE -> DELETING -> (renamed, once every shard is fenced) -> no row
 *
 * Each step is safe to repeat, so the steward finishes what a request could not.
 */
#pragma once

#include "router/catalog/table_row.h"

/* Stores a table as CREATING. ST_IN_USE if the name is taken. */
enum status table_reserve(struct work *work, const struct table_definition *definition,
                          struct table *out);

/* Fences a CREATING table's shards, and publishes it. ST_CONFLICT if it changed meanwhile. */
enum status table_activate(struct work *work, struct table *table);

/* Takes one step with a DELETING table, after which its name is free. Rows that remain on shards
 * stay recorded under a hidden name. */
enum status table_purge(struct work *work, struct table *table);
