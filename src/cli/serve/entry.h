/* entry.h - how a new process comes to be a router of a cluster. */
#pragma once

#include "router/router.h"
#include "shard/embedded/store.h"

/* A node for a real process, which logs to standard error. It borrows `connector`. */
void entry_init_node(struct node *node, struct connector *connector, uint64_t deadline_us);

/* Founds a cluster of `shard_count` shards in a new store, or rejoins the one that it holds.
 * Fails unless every embedded shard is there. */
enum status entry_from_home(struct work *work, struct store *home, size_t shard_count);

/* Joins the cluster of a PostgreSQL shard. */
enum status entry_by_url(struct work *work, const char *url);
