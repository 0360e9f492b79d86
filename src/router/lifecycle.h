/* lifecycle.h - takes a table from stored to served, through redefinitions, and on to gone.
 *
 *   CREATING -> ACTIVE -> DELETING -> (renamed, once every shard is fenced) -> no row
 *
 * Each step is safe to repeat, so the jobs finish what a request could not.
 */
#pragma once

#include "router/catalog/table_row.h"

/* Stores a table and its companions as CREATING. ST_IN_USE if the name is taken. */
enum status table_reserve(struct work *work, const struct table_definition *definition,
                          struct table *out);

/* Fences a CREATING table's shards, and publishes it. ST_CONFLICT if it changed meanwhile. */
enum status table_activate(struct work *work, struct table *table);

/* An active table, from the cache. It finishes a creation that is under way. If there is none, it
 * creates the table from `definition`, or gives ST_NOT_FOUND if that is NULL. */
enum status table_require(struct work *work, bytes_t name,
                          const struct table_definition *definition, const struct table **out);

/* Looks at the table as it now is, and may refuse or change `definition`, which starts as the
 * table's. The name and the key stay. It is called again if somebody else got there first. */
typedef enum status table_edit(struct scope *scope, const struct table *table,
                               struct table_definition *definition, void *context);

/* Publishes the edited definition with any new companions, and then tries, briefly, to announce it
 * and to delete the indexes that it drops. */
enum status table_redefine(struct work *work, bytes_t name, table_edit *edit, void *context,
                           struct table *out);

/* Fences every owner, so that none takes a write made under an older definition, and publishes that
 * this is so. */
enum status table_announce(struct work *work, struct table *table);

/* Marks the table DELETING. `may_delete` can only refuse, and may be NULL. */
enum status table_condemn(struct work *work, bytes_t name, table_edit *may_delete, void *context,
                          struct table *out);

/* Takes one step with a DELETING table, after which its name is free. Rows that remain on shards
 * stay recorded under a hidden name. */
enum status table_purge(struct work *work, struct table *table);

/* Both steps, for a hidden table. ST_OK if it is gone already. */
enum status table_discard(struct work *work, bytes_t name);

/* The same, but it spares a later table of that name, which a restore may have brought. */
enum status table_discard_seen(struct work *work, const struct table *seen);

/* Discards, as far as it can, the indexes that `before` has and `after`, which may be NULL, lacks.
 */
void table_discard_indexes(struct work *work, const struct table_definition *before,
                           const struct table_definition *after);
