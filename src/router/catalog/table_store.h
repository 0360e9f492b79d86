/* table_store.h - commits a table's definition to the catalog, with what follows from it. */
#pragma once

#include "router/catalog/table_row.h"

/* Gives a table that has no rows a map for the cluster's shards. */
void table_place_afresh(struct work *work, struct table *table, const struct cluster *cluster);

/* Stores the table's next version, and in the same commit creates or retags the companions that
 * differ from those of `before`. If that is NULL, the table is new, and gets an id and a map:
 * ST_IN_USE if its name is taken. After ST_CONFLICT, start again from the catalog's table. */
enum status table_store(struct work *work, struct table *table,
                        const struct table_definition *before);
