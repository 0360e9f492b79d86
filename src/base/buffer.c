#include "base/buffer.h"

#include <assert.h>
#include <stdio.h>

enum {
    CAPACITY_MIN = 64
};

void buffer_grow(struct buffer *buffer, size_t room)
{
    size_t capacity = buffer->capacity ? 2 * buffer->capacity : CAPACITY_MIN;
    if (capacity <= buffer->size + room)
        capacity = buffer->size + room + CAPACITY_MIN;
    buffer->data = arena_grow(buffer->arena, buffer->data, buffer->capacity, capacity);
    buffer->capacity = capacity;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    for (size_t needed = 0;;) {
        char *end = buffer_reserve(buffer, needed);
        size_t room = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        int size = vsnprintf(end, room, format, arguments);
        va_end(arguments);
        assert(size >= 0);
        needed = (size_t)size;
        if (needed < room) {
            buffer->size += needed;
            return;
        }
    }
}
