/* work.h - one request or job on its way through a router. Functions that take one may wait. */
#pragma once

#include "base/status.h"
#include "router/grant.h"
#include "runtime/task.h"

struct router;
struct table;

/* What the work has asked of shards for items; the catalog is not counted. */
struct cost {
    uint32_t *shards; /* each once */
    size_t shard_count;
    size_t rows_read;
    const struct table **tables; /* that were found by name, each once */
    size_t table_count;
};

struct work {
    struct task *task;
    struct scope *scope;
    struct router *router; /* the one of the task's loop */
    uint64_t deadline_us;
    struct cost cost;
    const struct grant *grant; /* NULL may do anything */
    bool background;           /* no client asked for it, so it makes nothing hot */
};

/* The deadline is the router's, from now. Results live in `scope`. */
struct work work_begin(struct task *task, struct scope *scope, struct router *router);

/* For long work that is making progress: starts the deadline afresh. */
void work_renew(struct work *work);

/* The same task and deadline, with another scope and no cost so far. */
struct work work_within(const struct work *work, struct scope *scope);

/* Frees the scope of work made by work_within, and passes on its status, error and deadline. */
enum status work_return(struct work *work, struct work *inner, enum status status);

/* For tidying up, which should neither be skipped nor hold up an answer: the same scope, and half a
 * second from now. */
struct work work_hasty(const struct work *work);

/* One of several tries, in a child scope, so that memory need not grow with their number. */
struct work work_try(const struct work *work);

/* The last try keeps its results, and passes on its status, error and cost. */
enum status work_keep(struct work *work, const struct work *inner, enum status status);

void work_discard(struct work *inner);

void cost_add(struct work *work, uint32_t shard, size_t rows_read);

/* Adds the cost of work that was done within this one. */
void cost_absorb(struct work *work, const struct cost *inner);

uint64_t work_now_us(const struct work *work);
uint64_t work_wall_us(const struct work *work);

/* A row version that no other writer in the cluster will pick. */
uint64_t work_new_version(struct work *work);

/* Waits a little longer with each attempt. False, at once, if the deadline has passed. */
bool work_back_off(struct work *work, unsigned attempt);
