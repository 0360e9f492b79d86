/* memory.h - heap allocation that cannot fail: exhaustion ends the process. */
#pragma once

#include <stddef.h>

void *must_malloc(size_t size) __attribute__((returns_nonnull));
void *must_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *must_realloc(void *memory, size_t size) __attribute__((returns_nonnull));
char *must_strdup(const char *text) __attribute__((returns_nonnull));
