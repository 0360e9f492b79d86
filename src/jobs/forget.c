#include "jobs/forget.h"

#include "jobs/marks.h"
#include "jobs/membership.h"
#include "jobs/move/chunk.h"
#include "router/catalog/table_row.h"
#include "router/maps.h"

enum {
    NAMES_SHOWN_MAX = 5
};

static bool owns_keys(struct arena *arena, const struct table *table, uint32_t shard)
{
    struct shard_list owners = {0};
    if (table->state == TABLE_ACTIVE)
        shard_list_cover(arena, &owners, &table->map, KEY_RANGE_ALL);
    return shard_list_has(owners, shard);
}

static bool is_dirty(const struct table_move *move, uint32_t shard)
{
    return shard_list_has((struct shard_list){(uint32_t *)move->dirty_shards, move->dirty_count},
                          shard);
}

/* Gives the tables that it looked at. */
static enum status check_loses_nothing(struct work *work, const struct cluster *cluster,
                                       const struct site *site, struct table **tables,
                                       size_t *count)
{
    if (site->id == cluster->catalog_shard || site->id == work->router->catalog.site.id)
        return fail(work->scope, ST_IN_USE, "Shard %s holds the catalog", site->name);
    TRY(tables_read_all(work, tables, count));
    struct buffer names = {.arena = &work->scope->arena};
    size_t owned = 0;
    /* Backwards, so that users' tables are named before hidden ones. */
    for (size_t i = *count; i-- > 0;) {
        const struct table *table = &(*tables)[i];
        if (owns_keys(names.arena, table, site->id) && ++owned <= NAMES_SHOWN_MAX)
            buffer_printf(&names, "%s%.*s", owned > 1 ? ", " : "",
                          BYTES_ARG(table->definition.name));
    }
    if (owned > NAMES_SHOWN_MAX)
        buffer_printf(&names, " and %zu more", owned - NAMES_SHOWN_MAX);
    if (owned == 0)
        return ST_OK;
    return fail(work->scope, ST_IN_USE,
                "Shard %s has the only copy of part of %s. Bring it back and drain it, or restore "
                "a backup into a new cluster",
                site->name, buffer_text(&names));
}

enum status forget_check(struct work *work, struct cluster *cluster, bytes_t name)
{
    struct table *tables;
    size_t count;
    TRY(membership_without(work, cluster, name));
    return check_loses_nothing(work, cluster, cluster_site_named(cluster, name), &tables, &count);
}

struct forgetting {
    bytes_t name;
    uint32_t id;
};

static enum status mark_draining(struct work *work, struct cluster *cluster, void *context)
{
    struct forgetting *forgetting = context;
    TRY(forget_check(work, cluster, forgetting->name));
    forgetting->id = cluster_site_named(cluster, forgetting->name)->id;
    return ST_OK;
}

static enum status try_remove(struct work *work, uint32_t id)
{
    struct cluster cluster;
    TRY(cluster_load(work, &cluster));
    struct site *site = cluster_site(&cluster, id);
    if (!site)
        return ST_OK;
    if (site->state != SITE_DRAINING)
        return fail(work->scope, ST_IN_USE, "Another request has ended the drain of shard %s",
                    site->name);
    struct table *tables;
    size_t count;
    TRY(check_loses_nothing(work, &cluster, site, &tables, &count));
    for (struct table *table = tables; table < tables + count; table++) {
        if (chunk_is_in_transit(table) && is_dirty(table->move, id))
            TRY(chunk_return(work, table));
    }
    /* The catalog may have left it a moment ago. */
    TRY(marks_spread_pointer(work, &cluster));
    /* Cancelling drains every joining shard, and must leave one. */
    struct site *holder = cluster_site(&cluster, cluster.catalog_shard);
    holder->state = holder->state == SITE_JOINING ? SITE_ACTIVE : holder->state;
    memmove(site, site + 1, (size_t)(cluster.sites + --cluster.site_count - site) * sizeof *site);
    struct change change = cluster_change(work, &cluster);
    return catalog_commit(work, &change, 1);
}

enum status forget_shard(struct work *work, bytes_t name)
{
    struct forgetting forgetting = {.name = name};
    TRY(cluster_alter(work, mark_draining, &forgetting));
    for (unsigned attempt = 0;; attempt++) {
        struct scope scope = {0};
        struct work inner = work_within(work, &scope);
        enum status status = work_return(work, &inner, try_remove(&inner, forgetting.id));
        if (status != ST_CONFLICT)
            return status;
        if (!work_back_off(work, attempt))
            return fail(work->scope, ST_BUSY, "The cluster kept changing");
    }
}
