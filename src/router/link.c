#include "router/link.h"

#include "router/catalog/cluster.h"
#include "router/catalog/identity.h"

#define NOT_A_MEMBER "it has left the cluster"

#define RETRY_PAUSE_US (50 * MILLISECOND_US)

/* Requests for a shard that is down must leave tasks for those that need only others. */
enum {
    WAITERS_MAX = TASKS_MAX / 8
};

static enum status check_identity(struct link *link, struct scope *scope, bytes_t row)
{
    struct identity identity;
    TRY(identity_decode(scope, row, &identity));
    if (identity.cluster_id == 0)
        return fail(scope, ST_UNAVAILABLE, "it is empty; restore its data");
    if (identity.cluster_id != link->router->cluster_id)
        return fail(scope, ST_UNAVAILABLE, "it belongs to another cluster");
    if (identity.shard_id != link->site.id)
        return fail(scope, ST_UNAVAILABLE, "another of the cluster's shards is at its location");
    if (identity.mark < link->mark)
        return fail(scope, ST_UNAVAILABLE, SHARD_REWOUND);
    link->router->highest_mark = GREATEST(link->router->highest_mark, identity.mark);
    return ST_OK;
}

static enum status admit(struct shard_guard *guard, struct scope *scope, bytes_t row)
{
    struct link *link = CONTAINER_OF(guard, struct link, guard);
    enum status status = check_identity(link, scope, row);
    link->turned_away = status != ST_OK;
    return status;
}

static size_t position_of(const struct router *router, uint32_t id)
{
    size_t low = 0, high = router->link_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (router->links[middle]->site.id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct link *link_known(const struct router *router, uint32_t id)
{
    size_t at = position_of(router, id);
    return at < router->link_count && router->links[at]->site.id == id ? router->links[at] : NULL;
}

struct link *link_add(struct router *router, const struct site *site)
{
    struct link *link = link_known(router, site->id);
    if (link)
        return link;
    link = ARENA_NEW(&router->arena, struct link, 1);
    *link = (struct link){router, site_copy(&router->arena, site), true, .guard.admit = admit};
    size_t at = position_of(router, site->id);
    (void)ARENA_PUSH(&router->arena, router->links, router->link_count);
    memmove(&router->links[at + 1], &router->links[at],
            (router->link_count - 1 - at) * sizeof *router->links);
    return router->links[at] = link;
}

static enum status link_open(struct scope *scope, struct link *link)
{
    if (link->shard)
        return ST_OK;
    struct connector *connector = link->router->node->connector;
    enum status status =
        connector->open(connector, scope, link->router->loop, &link->site, link->may_create,
                        link->visitor ? NULL : &link->guard, &link->shard);
    return status == ST_OK ? ST_OK : ST_UNAVAILABLE;
}

static void link_close(void *argument)
{
    struct link *link = argument;
    if (link->shard)
        link->shard->close(link->shard);
    link->shard = NULL;
}

enum status link_find(struct work *work, uint32_t id, struct link **out)
{
    *out = link_known(work->router, id);
    if (!*out) {
        struct cluster cluster;
        TRY(cluster_load(work, &cluster));
        struct site removed = {.id = id, .name = "(removed)", .location = ""};
        bool member = link_known(work->router, id) != NULL;
        *out = link_add(work->router, &removed);
        (*out)->member &= member;
    }
    /* A failure shows when the link is called. */
    if ((*out)->member)
        (void)link_open(work->scope, *out);
    return ST_OK;
}

struct link *link_visit(struct work *work, const struct site *site, bool may_create)
{
    struct link *link = ARENA_NEW(&work->scope->arena, struct link, 1);
    *link = (struct link){work->router, *site, true, .visitor = true, .may_create = may_create};
    arena_on_free(&work->scope->arena, link_close, link);
    return link;
}

void links_close_retired(struct router *router)
{
    for (size_t i = 0; i < router->link_count; i++) {
        if (!router->links[i]->member && router->links[i]->calls == 0)
            link_close(router->links[i]);
    }
}

void links_close(struct router *router)
{
    for (size_t i = 0; i < router->link_count; i++)
        link_close(router->links[i]);
}

static void call_start(struct work *work, struct call *call)
{
    struct link *link = call->link;
    const char *refusal = link->member ? link->refusal : NOT_A_MEMBER;
    link->calls++;
    call->op.status = refusal ? fail(call->op.scope, ST_UNAVAILABLE, "%s", refusal)
                              : link_open(call->op.scope, link);
    call->op.ended = call->op.status != ST_OK;
    if (call->op.ended)
        return;
    call->op.shard = link->shard;
    call->op.deadline_us = work->deadline_us;
    shard_start(work->task, &call->op);
}

enum status call_explain(struct work *work, const struct call *call)
{
    const char *name = call->link->site.name;
    enum status status = call->op.status;
    if (status == ST_OK)
        return status;
    if (status == ST_CONFLICT || status == ST_STALE_MAP) {
        work->scope->error = "Another request changed the same data at the same time";
        return status;
    }
    const char *error = call->op.scope->error ? call->op.scope->error : "it gave no reason";
    if (status == ST_UNKNOWN)
        return fail(work->scope, status, "Shard %s may or may not have stored the write: %s", name,
                    error);
    return fail(work->scope, status, "Shard %s is unavailable: %s", name, error);
}

enum status calls_run(struct work *work, struct call *calls, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!calls[i].op.scope)
            calls[i].op.scope = count > 1 ? scope_child(work->scope) : work->scope;
        call_start(work, &calls[i]);
    }
    const struct call *failed = NULL;
    for (size_t i = 0; i < count; i++) {
        if (shard_wait(&calls[i].op) != ST_OK && !failed)
            failed = &calls[i];
        calls[i].link->calls--;
        call_counts_add(&calls[i].link->counts, &calls[i].op);
    }
    if (!failed)
        return ST_OK;
    /* The call's own reason stays, for a caller that looks at each call. */
    struct call *first = &calls[failed - calls];
    if (first->op.scope == work->scope) {
        first->op.scope = scope_child(work->scope);
        first->op.scope->error = work->scope->error;
    }
    return call_explain(work, first);
}

bool call_await_shard(struct work *work, const struct call *call)
{
    struct link *link = call->link;
    bool may_return =
        link->member && !link->refusal && !link->turned_away && !site_is_embedded(&link->site);
    /* A routine tries again by itself, and may be asked to stop meanwhile. */
    if (call->op.status != ST_UNAVAILABLE || !may_return || work->background ||
        link->waiters == WAITERS_MAX || work_now_us(work) + 2 * RETRY_PAUSE_US >= work->deadline_us)
        return false;
    link->waiters++;
    task_sleep(work->task, RETRY_PAUSE_US / 2 + loop_random(work->router->loop) % RETRY_PAUSE_US);
    link->waiters--;
    return true;
}

enum status calls_run_on(struct work *work, const uint32_t *shards, size_t count,
                         const struct shard_call *op, struct call **out)
{
    struct call *calls = ARENA_NEW(&work->scope->arena, struct call, count);
    if (out)
        *out = NULL;
    for (size_t i = 0; i < count; i++) {
        TRY(link_find(work, shards[i], &calls[i].link));
        calls[i].op = *op;
    }
    if (out)
        *out = calls;
    return calls_run(work, calls, count);
}
