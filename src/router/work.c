#include "router/work.h"

#include "router/router.h"

#define HASTY_US (500 * MILLISECOND_US)

enum {
    FIRST_PAUSE_US = 250,
    PAUSE_DOUBLINGS_MAX = 7
};

struct work work_begin(struct task *task, struct scope *scope, struct router *router)
{
    struct work work = {.task = task, .scope = scope, .router = router};
    work_renew(&work);
    return work;
}

void work_renew(struct work *work)
{
    work->deadline_us = work_now_us(work) + work->router->node->deadline_us;
}

struct work work_within(const struct work *work, struct scope *scope)
{
    return (struct work){work->task,           scope,
                         work->router,         .deadline_us = work->deadline_us,
                         .grant = work->grant, .background = work->background};
}

enum status work_return(struct work *work, struct work *inner, enum status status)
{
    if (status != ST_OK && inner->scope->error)
        scope_explain(work->scope, "%s", inner->scope->error);
    work->deadline_us = inner->deadline_us;
    arena_free(&inner->scope->arena);
    inner->scope->error = NULL;
    return status;
}

struct work work_hasty(const struct work *work)
{
    struct work hasty = work_within(work, work->scope);
    hasty.deadline_us = work_now_us(work) + HASTY_US;
    return hasty;
}

struct work work_try(const struct work *work)
{
    return work_within(work, scope_child(work->scope));
}

enum status work_keep(struct work *work, const struct work *inner, enum status status)
{
    work->scope->error = inner->scope->error;
    cost_absorb(work, &inner->cost);
    return status;
}

void work_discard(struct work *inner)
{
    arena_free(&inner->scope->arena);
}

void cost_add(struct work *work, uint32_t shard, size_t rows_read)
{
    struct cost *cost = &work->cost;
    cost->rows_read += rows_read;
    for (size_t i = 0; i < cost->shard_count; i++) {
        if (cost->shards[i] == shard)
            return;
    }
    *ARENA_PUSH(&work->scope->arena, cost->shards, cost->shard_count) = shard;
}

void cost_absorb(struct work *work, const struct cost *inner)
{
    work->cost.rows_read += inner->rows_read;
    for (size_t i = 0; i < inner->shard_count; i++)
        cost_add(work, inner->shards[i], 0);
}

uint64_t work_now_us(const struct work *work)
{
    return loop_now_us(work->router->loop);
}

uint64_t work_wall_us(const struct work *work)
{
    return loop_wall_us(work->router->loop);
}

uint64_t work_new_version(struct work *work)
{
    uint64_t version;
    do
        version = loop_random(work->router->loop);
    while (version == VERSION_ABSENT || version == VERSION_ANY);
    return version;
}

bool work_back_off(struct work *work, unsigned attempt)
{
    if (work_now_us(work) >= work->deadline_us)
        return false;
    uint64_t pause_us = (uint64_t)FIRST_PAUSE_US << LEAST(attempt, PAUSE_DOUBLINGS_MAX);
    if (attempt > 0)
        task_sleep(work->task, loop_random(work->router->loop) % pause_us);
    return true;
}
