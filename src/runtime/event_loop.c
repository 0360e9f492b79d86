#include "runtime/event_loop.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"

struct event_loop {
    struct loop_driver driver;
    struct loop *loop;
    uv_loop_t uv;
    uv_prepare_t before_sleep;
    uv_async_t wakeup;
    uv_timer_t alarm;
};

static void must(int result, const char *what)
{
    if (result < 0) {
        fprintf(stderr, "cleave: cannot %s: %s\n", what, uv_strerror(result));
        exit(EXIT_FAILURE);
    }
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND_US + (uint64_t)now.tv_nsec / 1000;
}

static uint64_t now_us(struct loop_driver *driver)
{
    (void)driver;
    return read_clock(CLOCK_MONOTONIC);
}

static uint64_t wall_us(struct loop_driver *driver)
{
    (void)driver;
    return read_clock(CLOCK_REALTIME);
}

static void wake(struct loop_driver *driver)
{
    uv_async_send(&CONTAINER_OF(driver, struct event_loop, driver)->wakeup);
}

static struct event_loop *event_loop_of(struct loop *loop)
{
    assert(loop_driver(loop)->wake == wake);
    return CONTAINER_OF(loop_driver(loop), struct event_loop, driver);
}

/* The alarm only ends the sleep; the turn comes before the next one. */
static void on_alarm(uv_timer_t *alarm)
{
    (void)alarm;
}

static void take_turn(uv_prepare_t *handle)
{
    struct event_loop *events = CONTAINER_OF(handle, struct event_loop, before_sleep);
    uint64_t due_us = loop_turn(events->loop);
    if (due_us == NEVER_US) {
        uv_timer_stop(&events->alarm);
        return;
    }
    uint64_t time_us = now_us(&events->driver);
    uint64_t wait_ms = due_us > time_us ? (due_us - time_us - 1) / MILLISECOND_US + 1 : 0;
    uv_timer_start(&events->alarm, on_alarm, wait_ms, 0);
}

struct loop *event_loop_new(void)
{
    struct event_loop *events = must_calloc(1, sizeof *events);
    events->driver = (struct loop_driver){now_us, wall_us, wake};
    uint64_t seed;
    must(uv_random(NULL, NULL, &seed, sizeof seed, 0, NULL), "read random bytes");
    events->loop = loop_new(&events->driver, seed);
    must(uv_loop_init(&events->uv), "start an event loop");
    must(uv_async_init(&events->uv, &events->wakeup, NULL), "start an event loop");
    uv_timer_init(&events->uv, &events->alarm);
    uv_prepare_init(&events->uv, &events->before_sleep);
    uv_prepare_start(&events->before_sleep, take_turn);
    return events->loop;
}

void event_loop_free(struct loop *loop)
{
    struct event_loop *events = event_loop_of(loop);
    uv_close((uv_handle_t *)&events->before_sleep, NULL);
    uv_close((uv_handle_t *)&events->alarm, NULL);
    uv_unref((uv_handle_t *)&events->wakeup);
    uv_run(&events->uv, UV_RUN_DEFAULT);
    loop_free(loop);
    uv_close((uv_handle_t *)&events->wakeup, NULL);
    uv_run(&events->uv, UV_RUN_DEFAULT);
    must(uv_loop_close(&events->uv), "close an event loop");
    free(events);
}

uv_loop_t *event_loop_uv(struct loop *loop)
{
    return &event_loop_of(loop)->uv;
}

void event_loop_run(struct loop *loop)
{
    uv_run(event_loop_uv(loop), UV_RUN_DEFAULT);
}

void event_loop_stop(struct loop *loop)
{
    uv_stop(event_loop_uv(loop));
}

struct last_task {
    task_function *function;
    void *argument;
    bool ended;
};

static void run_last_task(struct task *task, void *argument)
{
    struct last_task *last = argument;
    last->function(task, last->argument);
    last->ended = true;
    event_loop_stop(task_loop(task));
}

void event_loop_run_task(struct loop *loop, task_function *function, void *argument)
{
    struct last_task last = {function, argument, false};
    if (!task_start(loop, run_last_task, &last))
        must(UV_EAGAIN, "start a task");
    do
        event_loop_run(loop);
    while (!last.ended);
}
