#include "runtime/task.h"

#include <stdlib.h>

#include "base/memory.h"
#include "runtime/fiber.h"
#include "runtime/loop_state.h"

enum {
    IDLE_TASKS_MAX = 256
};

struct task {
    struct fiber fiber;
    struct loop *loop;
    task_function *function; /* NULL once it has returned */
    void *argument;
    bool parked;
    struct message resumption;
    struct timer alarm;
    struct task *next_idle;
};

static void task_free(struct task *task)
{
    fiber_destroy(&task->fiber);
    free(task);
}

static void run_functions(struct fiber *fiber)
{
    struct task *task = CONTAINER_OF(fiber, struct task, fiber);
    for (;;) {
        task->function(task, task->argument);
        task->function = NULL;
        fiber_leave(fiber);
    }
}

static void resume(struct message *message)
{
    struct task *task = CONTAINER_OF(message, struct task, resumption);
    fiber_enter(&task->fiber);
    if (task->function)
        return;
    struct loop *loop = task->loop;
    loop->task_count--;
    if (loop->idle_task_count == IDLE_TASKS_MAX) {
        task_free(task);
        return;
    }
    task->next_idle = loop->idle_tasks;
    loop->idle_tasks = task;
    loop->idle_task_count++;
}

static void ring(struct timer *alarm)
{
    task_wake(CONTAINER_OF(alarm, struct task, alarm));
}

bool task_start(struct loop *loop, task_function *function, void *argument)
{
    if (loop->task_count == TASKS_MAX)
        return false;
    struct task *task = loop->idle_tasks;
    if (task) {
        loop->idle_tasks = task->next_idle;
        loop->idle_task_count--;
    } else {
        task = must_malloc(sizeof *task);
        *task = (struct task){.loop = loop, .resumption.deliver = resume, .alarm.fire = ring};
        fiber_init(&task->fiber, TASK_STACK_SIZE, run_functions);
    }
    loop->task_count++;
    task->function = function;
    task->argument = argument;
    resume(&task->resumption);
    return true;
}

struct loop *task_loop(const struct task *task)
{
    return task->loop;
}

void task_park(struct task *task)
{
    task->parked = true;
    fiber_leave(&task->fiber);
}

void task_park_until(struct task *task, uint64_t due_us)
{
    timer_start(task->loop, &task->alarm, due_us);
    task_park(task);
    timer_stop(task->loop, &task->alarm);
}

void task_wake(struct task *task)
{
    if (task->parked) {
        task->parked = false;
        loop_send(task->loop, &task->resumption);
    }
}

void task_sleep(struct task *task, uint64_t duration_us)
{
    uint64_t due_us = loop_now_us(task->loop) + duration_us;
    do
        task_park_until(task, due_us);
    while (loop_now_us(task->loop) < due_us);
}

void task_yield(struct task *task)
{
    task_sleep(task, 0);
}

size_t task_count(const struct loop *loop)
{
    return loop->task_count;
}

void task_pool_free(struct loop *loop)
{
    for (struct task *task = loop->idle_tasks, *next; task; task = next) {
        next = task->next_idle;
        task_free(task);
    }
}
