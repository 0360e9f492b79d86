/* arena.h - memory that is taken piece by piece and given back all at once.
 *
 * A zeroed arena is empty and ready. One thread uses an arena at a time.
 */
#pragma once

#include <stdarg.h>

#include "base/bytes.h"

enum {
    ARENA_ALIGNMENT = 8
};

struct arena {
    char *next;
    size_t room;
    struct arena_block *blocks;
    struct arena_cleanup *cleanups;
};

void *arena_alloc_block(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* Not zeroed, and never NULL. */
static inline void *arena_alloc(struct arena *arena, size_t size)
{
    size_t padded = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (padded >= arena->room)
        return arena_alloc_block(arena, size);
    void *memory = arena->next;
    arena->next += padded;
    arena->room -= padded;
    return memory;
}

static inline void *arena_zalloc(struct arena *arena, size_t size)
{
    return memset(arena_alloc(arena, size), 0, size);
}

/* `count` zeroed values of `type`. */
#define ARENA_NEW(arena, type, count) ((type *)arena_zalloc(arena, sizeof(type) * (count)))

/* Like realloc. `memory` is NULL, or came from this arena with `size` bytes. */
void *arena_grow(struct arena *arena, void *memory, size_t size, size_t new_size)
    __attribute__((returns_nonnull));

/* Appends a zeroed element to an array that has only ever grown this way, and points to it. */
#define ARENA_PUSH(arena, array, count) \
    ((array) = arena_make_room(arena, array, count, sizeof *(array)), &(array)[(count)++])

void *arena_make_room(struct arena *arena, void *array, size_t count, size_t element_size)
    __attribute__((returns_nonnull));

/* The copy is followed by a NUL. */
bytes_t arena_copy(struct arena *arena, bytes_t bytes);

char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Has arena_free call `cleanup`, latest first, before it frees the memory. */
void arena_on_free(struct arena *arena, void (*cleanup)(void *), void *argument);

/* An arena that can be freed early or lent to another thread, and goes with its parent. */
struct arena *arena_child(struct arena *parent);

/* Leaves the arena empty and ready. */
void arena_free(struct arena *arena);
