/* fiber.h - a stack, and switches to and from it. */
#pragma once

#include <stddef.h>

struct fiber {
    void (*entry)(struct fiber *fiber); /* never returns */
    char *mapping;
    size_t stack_size;
    void *context; /* the fiber's while it is out, its caller's while it runs */
    const void *caller_stack;
    size_t caller_stack_size;
    void *trace, *caller_trace; /* ThreadSanitizer's */
};

/* The entry starts at the first fiber_enter. */
void fiber_init(struct fiber *fiber, size_t stack_size, void (*entry)(struct fiber *));
void fiber_destroy(struct fiber *fiber);

/* Runs the fiber until it calls fiber_leave. */
void fiber_enter(struct fiber *fiber);
void fiber_leave(struct fiber *fiber);
