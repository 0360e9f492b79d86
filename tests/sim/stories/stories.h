/* stories.h - cases too rare for the seeds, each told step by step. */
#pragma once

#include "router/catalog/table_row.h"
#include "world/observer.h"
#include "world/process.h"

#define NAME BYTES("subject")
#define KEY ((struct key_schema){{{BYTES("k"), VALUE_S}}, 1, 1})

/* Founds a cluster on the first `shard_count` of four places. Routers' calls take a millisecond. */
void story_open(struct work *observer, size_t shard_count);

/* A router that runs the jobs, and is serving by now. */
struct process *story_router(struct work *observer);

/* From the cache. */
const struct table *story_create(struct work *work, struct table_definition definition);

/* The item whose key is the number. */
struct write story_put(struct work *work, int number);

/* Each ends with NULL. */
extern story *const restoring_stories[], *const forgetting_stories[], *const cost_stories[];
