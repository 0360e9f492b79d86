#include "jobs/marks.h"

#include "router/catalog/identity.h"

static enum status begin_round(struct work *work, struct cluster *cluster)
{
    /* Shards that share one engine with the catalog cannot be rewound apart from it. */
    bool all_home = true;
    for (size_t i = 0; i < cluster->site_count; i++)
        all_home &= site_is_home(&cluster->sites[i]);
    if (all_home)
        return ST_OK;
    struct buffer out = {.arena = &work->scope->arena};
    json_open(&out, '{');
    json_put_unsigned(&out, "round", ++cluster->round);
    json_put_open(&out, "reached", '[');
    for (size_t i = 0; i < cluster->site_count; i++) {
        json_open(&out, '{');
        json_put_unsigned(&out, "shard", cluster->sites[i].id);
        json_put_unsigned(&out, "mark", link_add(work->router, &cluster->sites[i])->mark);
        json_close(&out, '}');
    }
    json_close(&out, ']');
    json_close(&out, '}');
    struct change change =
        catalog_put(work, CATALOG_MARKS_KEY, buffer_bytes(&out), cluster->marks_version);
    return catalog_commit(work, &change, 1);
}

/* Brings the shards' identities up to the round, and to the router's pointer. */
static enum status update_identities(struct work *work, const struct site *sites, size_t site_count,
                                     uint64_t round)
{
    struct router *router = work->router;
    struct arena *arena = &work->scope->arena;
    struct call *calls = ARENA_NEW(arena, struct call, site_count);
    for (size_t i = 0; i < site_count; i++)
        calls[i] = identity_call(arena, link_add(router, &sites[i]));
    work->deadline_us = work_now_us(work) + SECOND_US;
    enum status status = calls_run(work, calls, site_count);

    size_t count = 0;
    for (size_t i = 0; i < site_count; i++) {
        const struct row *row = calls[i].op.get.rows;
        struct identity identity;
        if (calls[i].op.status != ST_OK ||
            identity_decode(work->scope, row->value, &identity) != ST_OK ||
            (identity.mark >= round && identity.catalog.epoch >= router->catalog.epoch))
            continue;
        catalog_point(router, &identity.catalog);
        identity.catalog = router->catalog;
        identity.mark = GREATEST(identity.mark, round);
        identity.row_version = row->version;
        struct change *change = arena_alloc(arena, sizeof *change);
        *change = identity_change(work, &identity);
        calls[count++] =
            (struct call){calls[i].link, {.kind = SHARD_COMMIT, .commit = {change, 1}}};
    }
    work->deadline_us = work_now_us(work) + SECOND_US;
    enum status written = calls_run(work, calls, count);
    for (size_t i = 0; i < count; i++) {
        if (calls[i].op.status == ST_OK)
            calls[i].link->mark = GREATEST(calls[i].link->mark, round);
    }
    work_renew(work);
    return written == ST_OK ? status : written;
}

void marks_round(struct work *work)
{
    struct cluster cluster;
    if (cluster_load(work, &cluster) == ST_OK && begin_round(work, &cluster) == ST_OK)
        (void)update_identities(work, cluster.sites, cluster.site_count, cluster.round);
}

enum status marks_spread_pointer(struct work *work, const struct cluster *cluster)
{
    struct site *staying = NULL;
    size_t count = 0;
    for (size_t i = 0; i < cluster->site_count; i++) {
        if (cluster->sites[i].state != SITE_DRAINING)
            *ARENA_PUSH(&work->scope->arena, staying, count) = cluster->sites[i];
    }
    return update_identities(work, staying, count, 0);
}
