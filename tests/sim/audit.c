#include "audit.h"

#include <inttypes.h>

#include "router/catalog/table_row.h"
#include "router/plan.h"
#include "world/place.h"

const char *audit_unfinished(struct work *work)
{
    struct arena *arena = &work->scope->arena;
    struct cluster cluster;
    struct table *tables;
    size_t count;
    MUST(work->scope, cluster_load(work, &cluster));
    for (size_t i = 0; i < cluster.site_count; i++) {
        if (cluster.sites[i].state != SITE_ACTIVE)
            return arena_printf(arena, "%s is %s", cluster.sites[i].name,
                                site_state_name(cluster.sites[i].state));
    }
    MUST(work->scope, tables_read_all(work, &tables, &count));
    for (size_t i = 0; i < count; i++) {
        if (!table_is_settled(&tables[i], &cluster))
            return arena_printf(arena, "%.*s is unsettled", BYTES_ARG(tables[i].definition.name));
    }
    return NULL;
}

/* `table` is NULL if it has been deleted. */
static void audit_shard(struct scope *scope, const struct site *site, uint64_t table_id,
                        const struct table *table)
{
    struct shard_scan scan = place_rows(place_of(site), scope, table_id);
    for (size_t i = 0; i < scan.count; i++) {
        if (!table || cleave_map_route(&table->map, scan.rows[i].key) != site->id)
            violation("%s is left with a stray row of table %" PRIu64, site->name, table_id);
    }
}

void audit_rows(struct work *work)
{
    struct cluster cluster;
    struct table *tables;
    size_t count;
    MUST(work->scope, cluster_load(work, &cluster));
    MUST(work->scope, tables_read_all(work, &tables, &count));
    for (uint64_t id = 1; id <= places.last_table_id; id++) {
        const struct table *table = NULL;
        for (size_t i = 0; i < count; i++)
            table = tables[i].id == id ? &tables[i] : table;
        for (size_t i = 0; i < cluster.site_count; i++)
            audit_shard(work->scope, &cluster.sites[i], id, table);
    }
}
