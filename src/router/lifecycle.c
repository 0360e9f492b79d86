#include "router/lifecycle.h"

#include "router/census.h"
#include "router/plan.h"
#include "router/table_cache.h"

#define TABLE_COUNTER_KEY BYTES("last table id")
#define DROPPED_NAME_PREFIX HIDDEN_NAME_PREFIX "dropped/"

static void place_new_table(struct work *work, struct table *table, const struct cluster *cluster)
{
    struct arena *arena = &work->scope->arena;
    table->settled = (struct plan){0};
    table->map = plan_first(arena, table, cluster_members(arena, cluster));
    table->settled = plan_of(table, cluster, table->map);
}

static enum status try_reserve(struct work *work, struct table *table)
{
    struct arena *arena = &work->scope->arena;
    struct cluster cluster;
    TRY(cluster_load(work, &cluster));
    struct row rows[] = {{.key = TABLE_COUNTER_KEY},
                         {.key = table_key(arena, table->definition.name)}};
    TRY(catalog_get(work, rows, COUNT_OF(rows)));
    if (rows[1].version != VERSION_ABSENT)
        return fail(work->scope, ST_IN_USE, "Table already exists: %.*s",
                    BYTES_ARG(table->definition.name));
    uint64_t last_id = 0;
    if (rows[0].version != VERSION_ABSENT &&
        !bytes_to_number(rows[0].value, CATALOG_TABLE_BASE - 2, &last_id))
        return fail(work->scope, ST_DAMAGED, "The catalog's count of tables is damaged");
    table->id = last_id + 1;
    table->version = 0;
    table->row_version = VERSION_ABSENT;
    place_new_table(work, table, &cluster);
    struct change changes[] = {
        table_change(work, table),
        catalog_put(work, TABLE_COUNTER_KEY, catalog_key(arena, "", table->id), rows[0].version),
        cluster_check(&cluster),
    };
    return catalog_commit(work, changes, COUNT_OF(changes));
}

enum status table_reserve(struct work *work, const struct table_definition *definition,
                          struct table *out)
{
    *out = (struct table){.state = TABLE_CREATING,
                          .created_us = loop_wall_us(work->router->loop),
                          .definition = *definition,
                          .definition_version = 1};
    TRY(settings_read(work->scope, definition->tags, definition->tag_count, &definition->key,
                      &out->settings));
    for (unsigned attempt = 0;; attempt++) {
        enum status status = try_reserve(work, out);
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
        place_new_table(work, table, &cluster);
        TRY(table_publish(work, table, &cluster));
    }
    enum status status = table_fence_owners(work, table);
    if (status != ST_OK)
        return status == ST_STALE_MAP ? ST_CONFLICT : status;
    table->state = TABLE_ACTIVE;
    return table_publish(work, table, &cluster);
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
