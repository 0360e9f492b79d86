#include "router/lifecycle.h"

#include "router/catalog/table_store.h"
#include "router/census.h"
#include "router/plan.h"
#include "router/table_cache.h"

#define DROPPED_NAME_PREFIX HIDDEN_NAME_PREFIX "dropped/"

enum status table_reserve(struct work *work, const struct table_definition *definition,
                          struct table *out)
{
    for (unsigned attempt = 0;; attempt++) {
        *out = (struct table){.definition = *definition};
        enum status status = table_store(work, out, NULL);
        if (status != ST_CONFLICT)
            return status;
        if (!work_back_off(work, attempt))
            return ST_BUSY;
    }
}

enum status table_activate(struct work *work, struct table *table)
{
    struct cluster cluster;
    TRY(cluster_load(work, &cluster));
    if (!plan_is_current(&table->settled, table, &cluster)) {
        table_place_afresh(work, table, &cluster);
        TRY(table_publish(work, table, &cluster));
    }
    enum status status = table_fence_owners(work, table);
    if (status != ST_OK)
        return status == ST_STALE_MAP ? ST_CONFLICT : status;
    table->state = TABLE_ACTIVE;
    return table_publish(work, table, &cluster);
}

static enum status bring_up(struct work *work, bytes_t name,
                            const struct table_definition *definition)
{
    struct table table;
    enum status status = table_read(work, name, &table);
    if (status == ST_NOT_FOUND && definition)
        status = table_reserve(work, definition, &table);
    if (status == ST_OK && table.state == TABLE_DELETING)
        return fail(work->scope, ST_NOT_FOUND, "Table %.*s has been deleted", BYTES_ARG(name));
    if (status == ST_OK && table.state == TABLE_CREATING)
        status = table_activate(work, &table);
    return status == ST_IN_USE || status == ST_CONFLICT || status == ST_UNKNOWN ? ST_OK : status;
}

enum status table_require(struct work *work, bytes_t name,
                          const struct table_definition *definition, const struct table **out)
{
    for (unsigned attempt = 0;; attempt++) {
        enum status status = table_cache_get(work, name, out);
        if (status != ST_NOT_FOUND)
            return status;
        if (!work_back_off(work, attempt))
            return fail(work->scope, ST_UNAVAILABLE, "Table %.*s is not ready", BYTES_ARG(name));
        TRY(bring_up(work, name, definition));
    }
}

static enum status try_redefine(struct work *work, bytes_t name, table_edit *edit, void *context,
                                struct table *table, struct table_definition *before)
{
    TRY(table_read(work, name, table));
    if (table->state != TABLE_ACTIVE)
        return fail(work->scope, ST_NOT_FOUND, "There is no table named %.*s", BYTES_ARG(name));
    struct table_definition definition = *before = table->definition;
    TRY(edit(work->scope, table, &definition, context));
    table->definition = definition;
    return table_store(work, table, before);
}

enum status table_redefine(struct work *work, bytes_t name, table_edit *edit, void *context,
                           struct table *out)
{
    struct table_definition before;
    enum status status;
    for (unsigned attempt = 0;
         (status = try_redefine(work, name, edit, context, out, &before)) == ST_CONFLICT;
         attempt++) {
        if (!work_back_off(work, attempt))
            return ST_BUSY;
    }
    TRY(status);
    struct table announced = *out;
    struct work hasty = work_hasty(work);
    table_cache_forget(work->router, name);
    (void)table_announce(&hasty, &announced);
    table_discard_indexes(work, &before, &out->definition);
    return ST_OK;
}

enum status table_announce(struct work *work, struct table *table)
{
    TRY(table_fence_owners(work, table));
    table->fenced_version = table->version;
    return table_publish(work, table, NULL);
}

static enum status try_condemn(struct work *work, bytes_t name, table_edit *may_delete,
                               void *context, struct table *table)
{
    TRY(table_read(work, name, table));
    if (table->state == TABLE_DELETING)
        return ST_OK;
    struct table_definition definition = table->definition;
    if (may_delete)
        TRY(may_delete(work->scope, table, &definition, context));
    table->state = TABLE_DELETING;
    struct change changes[] = {table_change(work, table), cluster_attention(work)};
    return catalog_commit(work, changes, definition_has_effects(&definition) ? 2 : 1);
}

enum status table_condemn(struct work *work, bytes_t name, table_edit *may_delete, void *context,
                          struct table *out)
{
    enum status status;
    for (unsigned attempt = 0;
         (status = try_condemn(work, name, may_delete, context, out)) == ST_CONFLICT; attempt++) {
        if (!work_back_off(work, attempt))
            return ST_BUSY;
    }
    table_cache_forget(work->router, name);
    return status;
}

enum status table_purge(struct work *work, struct table *table)
{
    struct arena *arena = &work->scope->arena;
    struct cluster cluster;
    struct call *calls;
    struct shard_call drop = {.kind = SHARD_DROP, .stamp = table_stamp(table)};
    TRY(cluster_load(work, &cluster));
    TRY(calls_run_on(work, cluster_shards(arena, &cluster), cluster.site_count, &drop, &calls));
    bool rows_remain = false;
    for (size_t i = 0; i < cluster.site_count; i++)
        rows_remain |= calls[i].op.rows_remain;

    bytes_t hidden_name = catalog_key(arena, DROPPED_NAME_PREFIX, table->id);
    if (rows_remain && bytes_equal(table->definition.name, hidden_name))
        return ST_OK;
    struct change changes[4] = {
        catalog_delete(table_key(arena, table->definition.name), table->row_version),
        census_forget(arena, table->id),
    };
    if (!rows_remain)
        return catalog_commit(work, changes, 2);
    table->definition.name = hidden_name;
    table->row_version = VERSION_ABSENT;
    changes[2] = table_change(work, table);
    changes[3] = cluster_attention(work);
    return catalog_commit(work, changes, 4);
}

static enum status discard(struct work *work, bytes_t name, table_edit *may_delete, void *context)
{
    struct table table;
    enum status status = table_condemn(work, name, may_delete, context, &table);
    if (status == ST_OK)
        status = table_purge(work, &table);
    return status == ST_NOT_FOUND || status == ST_CONFLICT ? ST_OK : status;
}

enum status table_discard(struct work *work, bytes_t name)
{
    return discard(work, name, NULL, NULL);
}

static enum status has_id(struct scope *scope, const struct table *table,
                          struct table_definition *definition, void *id)
{
    (void)scope, (void)definition;
    return table->id == *(const uint64_t *)id ? ST_OK : ST_NOT_FOUND;
}

enum status table_discard_seen(struct work *work, const struct table *seen)
{
    return discard(work, seen->definition.name, has_id, &(uint64_t){seen->id});
}

void table_discard_indexes(struct work *work, const struct table_definition *before,
                           const struct table_definition *after)
{
    for (size_t i = 0; i < before->index_count; i++) {
        const struct index *index = &before->indexes[i];
        const struct index *kept = after ? definition_index(after, index->name) : NULL;
        struct work hasty = work_hasty(work);
        if ((!kept || !bytes_equal(kept->storage, index->storage)) &&
            table_discard(&hasty, index->storage) != ST_OK)
            return;
    }
}
