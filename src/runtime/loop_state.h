/* loop_state.h - what loop.c and task.c share. */
#pragma once

#include <stdatomic.h>

#include "base/random.h"
#include "runtime/loop.h"

struct message_queue {
    struct message *first;
    struct message *last;
};

struct loop {
    struct loop_driver *driver;
    struct random random;
    struct message_queue ready;
    struct message_queue edge;

    struct timer **timers; /* a heap, from index 1 */
    size_t timer_count;
    size_t timer_capacity;
    uint64_t timers_started;

    struct task *idle_tasks;
    size_t idle_task_count;
    size_t task_count;

    _Atomic(struct message *) inbox; /* newest first */
    atomic_uint posters;             /* threads inside loop_post */
};

void task_pool_free(struct loop *loop);
