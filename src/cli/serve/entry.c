#include "cli/serve/entry.h"

#include <stdio.h>

#include "router/catalog/cluster.h"
#include "router/catalog/identity.h"

static void log_line(const char *line)
{
    fprintf(stderr, "cleave: %s\n", line);
}

void entry_init_node(struct node *node, struct connector *connector, uint64_t deadline_us)
{
    *node = (struct node){.connector = connector, .deadline_us = deadline_us, .log = log_line};
    node_init(node);
}

static struct site home_site(struct arena *arena, uint32_t id)
{
    return (struct site){id, arena_printf(arena, "s%u", id), LOCATION_HOME, WEIGHT_ORDINARY,
                         SITE_ACTIVE};
}

static enum status found(struct work *work, struct store *home, size_t shard_count)
{
    struct site *sites = ARENA_NEW(&work->scope->arena, struct site, shard_count);
    for (uint32_t i = 0; i < shard_count; i++)
        sites[i] = home_site(&work->scope->arena, i + 1);
    TRY(cluster_found(work, sites, shard_count));
    return store_seal(work->scope, home);
}

/* A drained shard stays in the store, and no longer hears where the catalog goes. */
static enum status find_best_informed(struct work *work, struct store *home, struct site *out)
{
    uint64_t epoch = 0;
    for (uint32_t id = 0;;) {
        TRY(store_next_shard(work->scope, home, id, &id));
        if (id == 0)
            break;
        struct site site = home_site(&work->scope->arena, id);
        struct identity identity;
        TRY(identity_read(work, link_visit(work, &site, false), &identity));
        if (identity.catalog.epoch > epoch) {
            epoch = identity.catalog.epoch;
            *out = site;
        }
    }
    return epoch ? ST_OK : fail(work->scope, ST_DAMAGED, "The data directory has lost its shards");
}

/* Nothing can bring an embedded shard back while the process runs, so a fault stops it here. */
static enum status check_embedded(struct work *work)
{
    struct cluster cluster;
    TRY(cluster_load(work, &cluster));
    for (size_t i = 0; i < cluster.site_count; i++) {
        struct identity identity;
        if (site_is_embedded(&cluster.sites[i]))
            TRY(identity_read(work, link_add(work->router, &cluster.sites[i]), &identity));
    }
    return ST_OK;
}

enum status entry_from_home(struct work *work, struct store *home, size_t shard_count)
{
    struct site site;
    if (store_is_new(home))
        TRY(found(work, home, shard_count));
    TRY(find_best_informed(work, home, &site));
    TRY(router_join(work, &site));
    return check_embedded(work);
}

enum status entry_by_url(struct work *work, const char *url)
{
    enum status status = router_join(work, &(struct site){.name = "at --join", .location = url});
    if (status == ST_NOT_FOUND)
        return fail(work->scope, status,
                    "The database is in no cluster; `cleave init URL` starts one, and `cleave "
                    "shard add` adds a database to one");
    TRY(status);
    return check_embedded(work);
}
