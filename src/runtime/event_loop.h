/* event_loop.h - a loop driven by libuv and the real clock. */
#pragma once

#include <uv.h>

#include "runtime/task.h"

struct loop *event_loop_new(void);

/* Its users have called uv_close on their handles; this lets those calls finish. */
void event_loop_free(struct loop *loop);

/* For sockets and the thread pool. Messages sent from its callbacks are delivered before the loop
 * next sleeps. */
uv_loop_t *event_loop_uv(struct loop *loop);

/* Returns after event_loop_stop, which is called on the loop's thread. It can then run again. */
void event_loop_run(struct loop *loop);
void event_loop_stop(struct loop *loop);

/* Runs the loop until one new task has ended. */
void event_loop_run_task(struct loop *loop, task_function *function, void *argument);
