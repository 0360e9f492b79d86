#include "router/routine.h"

#include <assert.h>

#include "router/router.h"

static void run(struct task *task, void *argument)
{
    struct routine *routine = argument;
    routine->task = task;
    while (!routine->stopper) {
        task_park_until(task, loop_now_us(task_loop(task)) + routine->pause_us);
        if (routine->stopper)
            break;
        struct scope scope = {0};
        struct work work = work_begin(task, &scope, routine->router);
        work.background = true;
        routine->pause_us = routine->step(routine, &work);
        arena_free(&scope.arena);
    }
    routine->task = NULL;
    task_wake(routine->stopper);
}

void routine_start(struct routine *routine, struct router *router, routine_step *step,
                   uint64_t pause_us)
{
    *routine = (struct routine){.router = router, .step = step, .pause_us = pause_us};
    bool started = task_start(router->loop, run, routine);
    assert(started);
}

void routine_stop(struct task *task, struct routine *routine)
{
    if (!routine->task)
        return;
    routine->stopper = task;
    task_wake(routine->task);
    while (routine->task)
        task_park(task);
}
