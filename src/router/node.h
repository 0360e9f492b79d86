/* node.h - what the routers of one process share. Each event loop has a router of its own. */
#pragma once

#include "router/site.h"
#include "shard/shard.h"

/* Opens shards: real ones for a server, simulated ones for a test. Any loop may call it. */
struct connector {
    /* Only with `may_create` does it prepare a location that holds no shard. */
    enum status (*open)(struct connector *connector, struct scope *scope, struct loop *loop,
                        const struct site *site, bool may_create, struct shard_guard *guard,
                        struct shard **out);
};

struct node {
    struct connector *connector;
    uint64_t deadline_us;          /* how long a request may take */
    void (*log)(const char *line); /* for an operator; never given items */
    struct write_queues *write_queues;
    struct heat *heat;
};

/* Completes a node whose public members are set. */
void node_init(struct node *node);

/* Its routers are freed. */
void node_destroy(struct node *node);

void node_log(struct node *node, const char *format, ...) __attribute__((format(printf, 2, 3)));
