#include "base/arena.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

/* Under the sanitizer every piece is a block of its own, so that it sees each overrun. */
#ifdef __SANITIZE_ADDRESS__
enum {
    SHARED_PIECE_LIMIT = 0
};
#else
enum {
    SHARED_PIECE_LIMIT = 4096
};
#endif
enum {
    FIRST_BLOCK_SIZE = 4096 + 256,
    BLOCK_SIZE = 32768,
    ARRAY_CAPACITY_MIN = 4
};

struct arena_block {
    struct arena_block *next;
    char memory[];
};

struct arena_cleanup {
    struct arena_cleanup *next;
    void (*run)(void *);
    void *argument;
};

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = must_malloc(sizeof *block + size);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->memory;
}

void *arena_alloc_block(struct arena *arena, size_t size)
{
    if (size + 1 > SHARED_PIECE_LIMIT)
        return add_block(arena, size);
    arena->room = arena->next ? BLOCK_SIZE : FIRST_BLOCK_SIZE;
    arena->next = add_block(arena, arena->room);
    return arena_alloc(arena, size);
}

void *arena_grow(struct arena *arena, void *memory, size_t size, size_t new_size)
{
    assert(new_size >= size);
    /* A piece too large for a shared block has its own, which can grow without leaving a copy. */
    if (size >= BLOCK_SIZE) {
        for (struct arena_block **link = &arena->blocks; *link; link = &(*link)->next) {
            if ((*link)->memory == memory) {
                *link = must_realloc(*link, sizeof **link + new_size);
                return (*link)->memory;
            }
        }
    }
    void *grown = arena_alloc(arena, new_size);
    return size ? memcpy(grown, memory, size) : grown;
}

void *arena_make_room(struct arena *arena, void *array, size_t count, size_t element_size)
{
    bool full = count == 0 || (count >= ARRAY_CAPACITY_MIN && (count & (count - 1)) == 0);
    if (full) {
        size_t capacity = count ? 2 * count : ARRAY_CAPACITY_MIN;
        array = arena_grow(arena, array, count * element_size, capacity * element_size);
    }
    memset((char *)array + count * element_size, 0, element_size);
    return array;
}

bytes_t arena_copy(struct arena *arena, bytes_t bytes)
{
    char *copy = arena_alloc(arena, bytes.size + 1);
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = 0;
    return (bytes_t){copy, bytes.size};
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int size = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    assert(size >= 0);
    char *text = arena_alloc(arena, (size_t)size + 1);
    vsnprintf(text, (size_t)size + 1, format, arguments);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_on_free(struct arena *arena, void (*cleanup)(void *), void *argument)
{
    struct arena_cleanup *entry = arena_alloc(arena, sizeof *entry);
    *entry = (struct arena_cleanup){arena->cleanups, cleanup, argument};
    arena->cleanups = entry;
}

static void free_child(void *child)
{
    arena_free(child);
}

struct arena *arena_child(struct arena *parent)
{
    struct arena *child = ARENA_NEW(parent, struct arena, 1);
    arena_on_free(parent, free_child, child);
    return child;
}

void arena_free(struct arena *arena)
{
    for (struct arena_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
        cleanup->run(cleanup->argument);
    /* The arena itself may lie in one of its blocks. */
    struct arena_block *block = arena->blocks;
    *arena = (struct arena){0};
    while (block) {
        struct arena_block *next = block->next;
        free(block);
        block = next;
    }
}
