#include "world/observer.h"

#include "router/catalog/cluster.h"
#include "world/network.h"

static story *current;

static void direct(struct task *task, void *argument)
{
    (void)argument;
    struct node node = {&direct_connector, .deadline_us = 10 * SECOND_US, .log = world_log};
    node_init(&node);
    struct router *router = router_new(&node, world.loop);
    struct scope scope = {0};
    struct work work = work_begin(task, &scope, router);
    current(&work);
    processes_end(task);
    network_flush();
    arena_free(&scope.arena);
    router_free(task, router);
    node_destroy(&node);
}

uint64_t observer_run(uint64_t seed, bool tracing, story *told)
{
    current = told;
    return world_run(seed, tracing, direct);
}

void observer_found_cluster(struct work *observer, size_t shard_count)
{
    struct site *sites = ARENA_NEW(&observer->scope->arena, struct site, shard_count);
    for (size_t i = 0; i < shard_count; i++) {
        sites[i] = places.list[i].site;
        sites[i].id = (uint32_t)i + 1;
        sites[i].state = SITE_ACTIVE;
    }
    MUST(observer->scope, cluster_found(observer, sites, shard_count));
    MUST(observer->scope, router_join(observer, sites));
}
