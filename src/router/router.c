#include "router/router.h"

#include <stdlib.h>

#include "base/memory.h"
#include "router/backup/backup.h"
#include "router/catalog/cluster.h"
#include "router/catalog/identity.h"
#include "router/table_cache.h"

#define HEARTBEAT_US SECOND_US

struct router *router_new(struct node *node, struct loop *loop)
{
    struct router *router = must_calloc(1, sizeof *router);
    router->node = node;
    router->loop = loop;
    return router;
}

/* Reading the members' identities shows a catalog that has moved, or has been rewound. */
static void ask_members(struct work *work)
{
    struct router *router = work->router;
    struct call *calls = ARENA_NEW(&work->scope->arena, struct call, router->link_count);
    size_t count = 0;
    for (size_t i = 0; i < router->link_count; i++) {
        if (router->links[i]->member)
            calls[count++] = identity_call(&work->scope->arena, router->links[i]);
    }
    work->deadline_us = loop_now_us(router->loop) + HEARTBEAT_US;
    (void)calls_run(work, calls, count);
    for (size_t i = 0; i < count; i++) {
        struct identity identity;
        if (calls[i].op.status == ST_OK &&
            identity_decode(work->scope, calls[i].op.get.rows->value, &identity) == ST_OK)
            catalog_point(router, &identity.catalog);
    }
    work_renew(work);
}

enum status router_join(struct work *work, const struct site *site)
{
    struct identity identity;
    TRY(identity_read(work, link_visit(work, site, false), &identity));
    if (identity.cluster_id == 0)
        return fail(work->scope, ST_NOT_FOUND, "The shard is in no cluster");
    work->router->cluster_id = identity.cluster_id;
    catalog_point(work->router, &identity.catalog);

    struct cluster cluster;
    TRY(cluster_load(work, &cluster));
    ask_members(work);
    return cluster_load(work, &cluster);
}

void router_copy(struct router *router, const struct router *joined)
{
    router->cluster_id = joined->cluster_id;
    for (size_t i = 0; i < joined->link_count; i++) {
        struct link *link = link_add(router, &joined->links[i]->site);
        link->member = joined->links[i]->member;
        link->mark = joined->links[i]->mark;
    }
    catalog_point(router, &joined->catalog);
}

static uint64_t beat(struct routine *routine, struct work *work)
{
    (void)routine;
    struct cluster cluster;
    /* Requests are waiting too, if the catalog has left a shard that no longer answers. */
    work->deadline_us = work_now_us(work) + HEARTBEAT_US;
    if (cluster_load(work, &cluster) == ST_OK)
        table_cache_report_writes(work);
    else
        ask_members(work);
    spent_delete(work);
    links_close_retired(work->router);
    return HEARTBEAT_US;
}

void router_start(struct router *router)
{
    routine_start(&router->heartbeat, router, beat, HEARTBEAT_US);
}

void router_free(struct task *task, struct router *router)
{
    routine_stop(task, &router->heartbeat);
    backups_end(router);
    shared_reads_destroy(&router->reads);
    spent_drop(&router->spent);
    table_cache_clear(router);
    links_close(router);
    arena_free(&router->arena);
    free(router);
}
