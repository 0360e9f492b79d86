/* task.h - a request or job that can wait, on a pooled stack of its own.
 *
 * A task stays on its loop's thread. It outlives every call that it has started.
 */
#pragma once

#include "runtime/loop.h"

enum {
    TASKS_MAX = 4096, /* on one loop */
    TASK_STACK_SIZE = 256 * 1024
};

struct task;

typedef void task_function(struct task *task, void *argument);

/* Runs `function` at once, until it ends or first waits. False if the loop has TASKS_MAX. */
bool task_start(struct loop *loop, task_function *function, void *argument);

struct loop *task_loop(const struct task *task);

/* Waits for task_wake. Callers check what they were waiting for, and park again if need be. */
void task_park(struct task *task);

/* The same, but for no longer than until `due_us`. */
void task_park_until(struct task *task, uint64_t due_us);

/* On the task's thread. Does nothing unless the task is parked. */
void task_wake(struct task *task);

void task_sleep(struct task *task, uint64_t duration_us);

/* Lets the loop take a turn, sockets included. */
void task_yield(struct task *task);

/* How many tasks the loop has. */
size_t task_count(const struct loop *loop);
