#include "api/http/pump.h"

enum {
    RUNS_IN_A_ROW_MAX = 4, /* then the loop's other work has a turn */
    TICK_US = 2000
};

/* Returns how long the daemon can now be left, unless a socket becomes ready. */
static uint64_t run_once(struct pump *pump)
{
    pump->now_us = loop_now_us(pump->loop);
    pump->started = 0;
    pump->progressed = false;
    MHD_run(pump->daemon);
    MHD_UNSIGNED_LONG_LONG timeout_ms;
    if (MHD_get_timeout(pump->daemon, &timeout_ms) == MHD_NO)
        return NEVER_US;
    if (timeout_ms == 0 && pump->held > 0 && !pump->progressed)
        return TICK_US;
    return timeout_ms * MILLISECOND_US;
}

static void run(struct pump *pump)
{
    uint64_t rest_us = 0;
    for (int runs = 0; runs < RUNS_IN_A_ROW_MAX && rest_us == 0; runs++)
        rest_us = run_once(pump);
    if (rest_us == NEVER_US)
        return;
    /* An early tick does no harm, so a running timer is only ever brought forward. */
    uint64_t due_us = pump->now_us + rest_us;
    if (!pump->tick.slot || due_us < pump->tick.due_us)
        timer_start(pump->loop, &pump->tick, due_us);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    run(CONTAINER_OF(poll, struct pump, poll));
}

static void on_tick(struct timer *tick)
{
    run(CONTAINER_OF(tick, struct pump, tick));
}

static void on_wakeup(struct message *wakeup)
{
    struct pump *pump = CONTAINER_OF(wakeup, struct pump, wakeup);
    pump->woken = false;
    run(pump);
}

void pump_start(struct pump *pump, struct loop *loop, struct MHD_Daemon *daemon)
{
    *pump = (struct pump){
        .loop = loop, .daemon = daemon, .tick.fire = on_tick, .wakeup.deliver = on_wakeup};
    uv_poll_init(event_loop_uv(loop), &pump->poll,
                 MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_poll_start(&pump->poll, UV_READABLE, on_ready);
}

void pump_wake(struct pump *pump)
{
    if (!pump->woken) {
        pump->woken = true;
        loop_at_edge(pump->loop, &pump->wakeup);
    }
}

static void on_closed(uv_handle_t *poll)
{
    task_wake(poll->data);
    poll->data = NULL;
}

void pump_stop(struct task *task, struct pump *pump)
{
    while (pump->woken)
        task_yield(task);
    timer_stop(pump->loop, &pump->tick);
    pump->poll.data = task;
    uv_close((uv_handle_t *)&pump->poll, on_closed);
    MHD_stop_daemon(pump->daemon);
    while (pump->poll.data)
        task_park(task);
}
