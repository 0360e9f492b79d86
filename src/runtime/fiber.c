#include "runtime/fiber.h"

#include <sanitizer/asan_interface.h>
#include <sanitizer/tsan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Boost.Context's switch. Its header is C++, but these two have C linkage. */
struct transfer {
    void *context;
    void *data;
};
struct transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t size, void (*entry)(struct transfer));

#ifdef __SANITIZE_ADDRESS__
#define START_SWITCH __sanitizer_start_switch_fiber
#define FINISH_SWITCH __sanitizer_finish_switch_fiber
#else
#define START_SWITCH(saved, stack, size) (void)(saved)
#define FINISH_SWITCH(saved, stack, size) (void)(saved)
#endif

#ifdef __SANITIZE_THREAD__
#define TRACE(statement) statement
#else
#define TRACE(statement)
#endif

/* Larger than any page and any one frame, so an overflow cannot step over it. */
enum {
    GUARD_SIZE = 64 * 1024
};

static void start(struct transfer from)
{
    struct fiber *fiber = from.data;
    fiber->context = from.context;
    FINISH_SWITCH(NULL, &fiber->caller_stack, &fiber->caller_stack_size);
    fiber->entry(fiber);
}

void fiber_init(struct fiber *fiber, size_t stack_size, void (*entry)(struct fiber *))
{
    char *mapping = mmap(NULL, GUARD_SIZE + stack_size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping, GUARD_SIZE, PROT_NONE) != 0) {
        perror("cleave: cannot map a stack");
        abort();
    }
    *fiber = (struct fiber){.entry = entry, .mapping = mapping, .stack_size = stack_size};
    fiber->context = make_fcontext(mapping + GUARD_SIZE + stack_size, stack_size, start);
    TRACE(fiber->trace = __tsan_create_fiber(0));
}

void fiber_destroy(struct fiber *fiber)
{
    TRACE(__tsan_destroy_fiber(fiber->trace));
    ASAN_UNPOISON_MEMORY_REGION(fiber->mapping + GUARD_SIZE, fiber->stack_size);
    munmap(fiber->mapping, GUARD_SIZE + fiber->stack_size);
}

void fiber_enter(struct fiber *fiber)
{
    void *saved = NULL;
    START_SWITCH(&saved, fiber->mapping + GUARD_SIZE, fiber->stack_size);
    TRACE(fiber->caller_trace = __tsan_get_current_fiber());
    TRACE(__tsan_switch_to_fiber(fiber->trace, 0));
    fiber->context = jump_fcontext(fiber->context, fiber).context;
    FINISH_SWITCH(saved, NULL, NULL);
}

void fiber_leave(struct fiber *fiber)
{
    void *saved = NULL;
    START_SWITCH(&saved, fiber->caller_stack, fiber->caller_stack_size);
    TRACE(__tsan_switch_to_fiber(fiber->caller_trace, 0));
    fiber->context = jump_fcontext(fiber->context, NULL).context;
    FINISH_SWITCH(saved, &fiber->caller_stack, &fiber->caller_stack_size);
}
