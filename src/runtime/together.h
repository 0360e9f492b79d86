/* together.h - runs one function for many things at once, each on a task of its own. */
#pragma once

#include "runtime/task.h"

typedef void together_function(struct task *task, size_t index, void *context);

/* Waits until it has run for every index below `count`. If the loop has no task to spare, that
 * index runs on the caller's. */
void tasks_together(struct task *task, size_t count, together_function *function, void *context);
