/* pump.h - runs a libmicrohttpd daemon inside an event loop.
 *
 * Suspending a connection costs five system calls, and most waits are shorter than a disk's sync.
 * So a request that has no answer yet is first only *held*: the daemon asks again on each run.
 * While any is held the daemon always claims to have work, so the pump goes by what its callbacks
 * saw instead, and ticks in case they missed something. A request that stays unanswered is
 * suspended after all.
 */
#pragma once

#include <microhttpd.h>

#include "runtime/event_loop.h"

struct pump {
    struct loop *loop;
    struct MHD_Daemon *daemon;
    size_t held;     /* requests that are held and not suspended */
    bool progressed; /* set by callbacks, when a request moves on */
    uint64_t now_us; /* when this run started */
    size_t started;  /* counted by callbacks: the requests that this run has started */

    uv_poll_t poll;
    struct timer tick;
    struct message wakeup;
    bool woken;
};

/* Takes over the daemon, which uses epoll and no thread. */
void pump_start(struct pump *pump, struct loop *loop, struct MHD_Daemon *daemon);

/* Runs the daemon once the tasks that are ready have had their turn. */
void pump_wake(struct pump *pump);

/* Stops the daemon, which has no suspended connection. On return, the pump may be freed. */
void pump_stop(struct task *task, struct pump *pump);
