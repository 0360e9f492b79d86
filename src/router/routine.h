/* routine.h - background work that takes a step, pauses, and takes another. */
#pragma once

#include "router/work.h"

struct routine;

/* Has a fresh scope and deadline each time. Returns how long to pause. */
typedef uint64_t routine_step(struct routine *routine, struct work *work);

/* Zeroed, it is stopped. */
struct routine {
    struct router *router;
    routine_step *step;
    uint64_t pause_us;
    struct task *task;
    struct task *stopper; /* set once it is asked to stop; a long step should then return */
};

/* The first step comes after `pause_us`. */
void routine_start(struct routine *routine, struct router *router, routine_step *step,
                   uint64_t pause_us);

/* Waits for the step under way. */
void routine_stop(struct task *task, struct routine *routine);
