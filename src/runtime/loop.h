/* loop.h - one thread's scheduler: messages, timers, the time and random numbers.
 *
 * A driver supplies the clock and does the waiting: event_loop.h for real, or a simulator.
 * Only loop_post may be called from another thread.
 */
#pragma once

#include "base/bytes.h"

#define MILLISECOND_US UINT64_C(1000)
#define SECOND_US UINT64_C(1000000)
#define NEVER_US UINT64_MAX

struct loop;

struct loop_driver {
    uint64_t (*now_us)(struct loop_driver *driver);  /* never goes back */
    uint64_t (*wall_us)(struct loop_driver *driver); /* since 1970 */
    void (*wake)(struct loop_driver *driver);        /* from any thread: take a turn soon */
};

/* Embedded by its sender, and in at most one queue at a time. */
struct message {
    void (*deliver)(struct message *message);
    struct message *next;
};

/* Zeroed but for `fire`, it is stopped. */
struct timer {
    void (*fire)(struct timer *timer);
    uint64_t due_us;
    uint64_t order;
    size_t slot; /* 0 while stopped */
};

struct loop *loop_new(struct loop_driver *driver, uint64_t seed);

/* No task is left. */
void loop_free(struct loop *loop);

struct loop_driver *loop_driver(const struct loop *loop);

/* Fires due timers, delivers messages, then runs the edge. Returns when the next turn is due. */
uint64_t loop_turn(struct loop *loop);

uint64_t loop_now_us(const struct loop *loop);
uint64_t loop_wall_us(const struct loop *loop);
uint64_t loop_random(struct loop *loop);

/* Delivers the message on this turn or the next. */
void loop_send(struct loop *loop, struct message *message);

/* The same, from any thread. */
void loop_post(struct loop *loop, struct message *message);

/* Delivers the message once no task is ready: the moment to send a batch. */
void loop_at_edge(struct loop *loop, struct message *message);

/* Moves the timer if it is already running. */
void timer_start(struct loop *loop, struct timer *timer, uint64_t due_us);
void timer_stop(struct loop *loop, struct timer *timer);
