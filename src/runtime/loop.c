#include "runtime/loop.h"

#include <assert.h>
#include <sched.h>
#include <stdlib.h>

#include "base/memory.h"
#include "runtime/loop_state.h"

/* The edge can make tasks ready, and they can ask for the edge. Sockets must get a turn too. */
enum {
    ROUNDS_PER_TURN = 4
};

struct loop *loop_new(struct loop_driver *driver, uint64_t seed)
{
    struct loop *loop = must_calloc(1, sizeof *loop);
    loop->driver = driver;
    loop->random.state = seed;
    return loop;
}

void loop_free(struct loop *loop)
{
    assert(loop->task_count == 0);
    /* A message can be delivered before its sender has finished waking the driver. */
    while (atomic_load(&loop->posters) > 0)
        sched_yield();
    task_pool_free(loop);
    free(loop->timers);
    free(loop);
}

struct loop_driver *loop_driver(const struct loop *loop)
{
    return loop->driver;
}

uint64_t loop_now_us(const struct loop *loop)
{
    return loop->driver->now_us(loop->driver);
}

uint64_t loop_wall_us(const struct loop *loop)
{
    return loop->driver->wall_us(loop->driver);
}

uint64_t loop_random(struct loop *loop)
{
    return random_next(&loop->random);
}

static void enqueue(struct message_queue *queue, struct message *message)
{
    message->next = NULL;
    if (queue->first)
        queue->last->next = message;
    else
        queue->first = message;
    queue->last = message;
}

void loop_send(struct loop *loop, struct message *message)
{
    enqueue(&loop->ready, message);
}

void loop_at_edge(struct loop *loop, struct message *message)
{
    enqueue(&loop->edge, message);
}

void loop_post(struct loop *loop, struct message *message)
{
    atomic_fetch_add(&loop->posters, 1);
    struct message *newest = atomic_load_explicit(&loop->inbox, memory_order_relaxed);
    do
        message->next = newest;
    while (!atomic_compare_exchange_weak(&loop->inbox, &newest, message));
    if (!newest)
        loop->driver->wake(loop->driver);
    atomic_fetch_sub(&loop->posters, 1);
}

static void take_inbox(struct loop *loop)
{
    if (!atomic_load_explicit(&loop->inbox, memory_order_relaxed))
        return;
    struct message *oldest = NULL, *next;
    for (struct message *at = atomic_exchange(&loop->inbox, NULL); at; at = next) {
        next = at->next;
        at->next = oldest;
        oldest = at;
    }
    for (; oldest; oldest = next) {
        next = oldest->next;
        loop_send(loop, oldest);
    }
}

static bool fires_before(const struct timer *a, const struct timer *b)
{
    return a->due_us != b->due_us ? a->due_us < b->due_us : a->order < b->order;
}

static void put_timer(struct loop *loop, struct timer *timer, size_t slot)
{
    loop->timers[slot] = timer;
    timer->slot = slot;
}

/* Finds the timer's place, starting from the vacant `slot`. */
static void sift(struct loop *loop, struct timer *timer, size_t slot)
{
    for (; slot > 1 && fires_before(timer, loop->timers[slot / 2]); slot /= 2)
        put_timer(loop, loop->timers[slot / 2], slot);
    for (size_t child; (child = 2 * slot) <= loop->timer_count; slot = child) {
        if (child < loop->timer_count && fires_before(loop->timers[child + 1], loop->timers[child]))
            child++;
        if (!fires_before(loop->timers[child], timer))
            break;
        put_timer(loop, loop->timers[child], slot);
    }
    put_timer(loop, timer, slot);
}

void timer_start(struct loop *loop, struct timer *timer, uint64_t due_us)
{
    timer->due_us = due_us;
    timer->order = loop->timers_started++;
    if (!timer->slot && ++loop->timer_count >= loop->timer_capacity) {
        loop->timer_capacity = 2 * loop->timer_count + 16;
        loop->timers = must_realloc(loop->timers, loop->timer_capacity * sizeof *loop->timers);
    }
    sift(loop, timer, timer->slot ? timer->slot : loop->timer_count);
}

void timer_stop(struct loop *loop, struct timer *timer)
{
    if (!timer->slot)
        return;
    struct timer *last = loop->timers[loop->timer_count--];
    if (last != timer)
        sift(loop, last, timer->slot);
    timer->slot = 0;
}

static void fire_due_timers(struct loop *loop)
{
    if (loop->timer_count == 0)
        return;
    uint64_t now_us = loop_now_us(loop), started = loop->timers_started;
    while (loop->timer_count > 0 && loop->timers[1]->due_us <= now_us &&
           loop->timers[1]->order < started) {
        struct timer *timer = loop->timers[1];
        timer_stop(loop, timer);
        timer->fire(timer);
    }
}

uint64_t loop_turn(struct loop *loop)
{
    fire_due_timers(loop);
    for (int round = 0; round < ROUNDS_PER_TURN; round++) {
        take_inbox(loop);
        if (!loop->ready.first && !loop->edge.first)
            return loop->timer_count > 0 ? loop->timers[1]->due_us : NEVER_US;
        for (struct message *message; (message = loop->ready.first);) {
            loop->ready.first = message->next;
            message->deliver(message);
        }
        struct message *message = loop->edge.first;
        loop->edge.first = NULL;
        for (struct message *next; message; message = next) {
            next = message->next;
            message->deliver(message);
        }
    }
    return 0;
}
