#include "router/heat/salting.h"

#include "router/catalog/table_row.h"

static enum status try_alter(struct work *work, bytes_t name, remedies_edit *edit, void *context,
                             struct table *table)
{
    TRY(table_read(work, name, table));
    if (table->state != TABLE_ACTIVE)
        return fail(work->scope, ST_NOT_FOUND, "There is no table named %.*s", BYTES_ARG(name));
    struct remedies remedies = table->remedies;
    TRY(edit(work, table, &remedies, context));
    table->remedies = remedies;
    table->salt_revision++;
    struct change changes[] = {table_change(work, table), cluster_attention(work)};
    return catalog_commit(work, changes, COUNT_OF(changes));
}

enum status remedies_alter(struct work *work, bytes_t name, remedies_edit *edit, void *context,
                           struct table *out)
{
    struct table table;
    for (unsigned attempt = 0;; attempt++) {
        enum status status = try_alter(work, name, edit, context, out ? out : &table);
        if (status != ST_CONFLICT)
            return status;
        if (!work_back_off(work, attempt))
            return fail(work->scope, ST_BUSY, "The table kept changing");
    }
}
