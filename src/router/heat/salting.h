/* salting.h - changes which remedies a table should have. The steward then moves the rows. */
#pragma once

#include "router/table.h"
#include "router/work.h"

/* May refuse, or change `remedies`, which start as the table's. It is called again if somebody else
 * got there first. */
typedef enum status remedies_edit(struct work *work, const struct table *table,
                                  struct remedies *remedies, void *context);

/* `out`, if not NULL, gets the table as it was stored. */
enum status remedies_alter(struct work *work, bytes_t name, remedies_edit *edit, void *context,
                           struct table *out);

/* Whether a partition key can have several rows. An index's can, even with no sort key, because its
 * entries' keys end with their items'. */
static inline bool table_groups_rows(const struct table *table)
{
    const struct table_definition *definition = &table->definition;
    return definition->key.count > definition->key.partition_count || definition->owner.size > 0;
}
