#include "runtime/together.h"

struct group {
    struct task *parent;
    together_function *function;
    void *context;
    size_t started;
    size_t ended;
};

static void run_next(struct task *task, void *argument)
{
    struct group *group = argument;
    group->function(task, group->started++, group->context);
    if (++group->ended == group->started)
        task_wake(group->parent);
}

void tasks_together(struct task *task, size_t count, together_function *function, void *context)
{
    struct group group = {task, function, context, 0, 0};
    while (group.started < count) {
        struct loop *loop = task_loop(task);
        if (task_count(loop) >= TASKS_MAX / 2 || !task_start(loop, run_next, &group))
            run_next(task, &group);
    }
    while (group.ended < count)
        task_park(task);
}
