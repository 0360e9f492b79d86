/* huge.h - for hash tables that are too large for the caches. */
#pragma once

#include <stdint.h>
#include <sys/mman.h>

#include "base/memory.h"

static inline void huge_prefetch(const void *address)
{
    __builtin_prefetch(address);
    /* GCC deletes calls to a function that does nothing but prefetch. */
    __asm__ volatile("");
}

/* On huge pages, which spare the TLB. Released with free. */
static inline void *huge_calloc(size_t count, size_t size)
{
    enum {
        HUGE_PAGE = 2 << 20
    };
    char *memory = must_calloc(count, size);
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (count * size >= skipped + HUGE_PAGE)
        madvise(memory + skipped, (count * size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}
