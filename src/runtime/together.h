/* together.h - runs one function for many things at once, each on a task of its own. */
#pragma once

#include "runtime/task.h"

typedef void together_function(struct task *task, size_t index, void *context);

/* Waits until it has run for every index below `count`. Half of the loop's tasks are left for new
 * requests: past that, an index runs on the caller's task. */
void tasks_together(struct task *task, size_t count, together_function *function, void *context);
