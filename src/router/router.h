/* router.h - one loop's way into a cluster. It holds only caches. */
#pragma once

#include "base/hash_table.h"
#include "router/heat/heat.h"
#include "router/heat/shared_reads.h"
#include "router/heat/turns.h"
#include "router/node.h"
#include "router/routine.h"
#include "router/transaction/spent.h"

/* Where the catalog is. The epoch grows each time that it moves. */
struct catalog_pointer {
    uint64_t epoch;
    struct site site;
};

struct router {
    struct node *node;
    struct loop *loop;
    struct arena arena;

    uint64_t cluster_id;
    struct catalog_pointer catalog;
    struct link **links; /* ascending by id */
    size_t link_count;
    uint64_t cluster_revision; /* the latest that the links reflect */
    uint64_t highest_mark;     /* that any shard has shown */
    struct hash_table tables;
    struct routine heartbeat;
    float run_lengths[64]; /* by table id: a hint that sizes the batches of merges */
    struct heat_sampler sampler;
    struct shared_reads reads;
    struct turns turns;
    struct spent_decisions spent;
    struct backup *backups; /* that it is serving */
};

struct router *router_new(struct node *node, struct loop *loop);

/* Finds the cluster that the shard at `site` belongs to, and checks every shard that answers. */
enum status router_join(struct work *work, const struct site *site);

/* Gives a new router what another, which has joined and is not running, has learnt. */
void router_copy(struct router *router, const struct router *joined);

/* Starts keeping up with the catalog in the background. */
void router_start(struct router *router);

/* No other work is using the router. */
void router_free(struct task *task, struct router *router);
