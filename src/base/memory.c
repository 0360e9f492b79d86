#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory)
{
    if (!memory) {
        fputs("cleave: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *must_malloc(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *must_calloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *must_realloc(void *memory, size_t size)
{
    return checked(realloc(memory, size ? size : 1));
}

char *must_strdup(const char *text)
{
    return checked(strdup(text));
}
