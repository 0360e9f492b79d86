/* buffer.h - bytes that grow at the end, in an arena. Start one as `{.arena = arena}`. */
#pragma once

#include "base/arena.h"

struct buffer {
    struct arena *arena;
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t room);

/* Points to `room` free bytes at the end. The caller adds what it writes there to `size`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t room)
{
    if (buffer->capacity - buffer->size <= room)
        buffer_grow(buffer, room);
    return buffer->data + buffer->size;
}

static inline void buffer_append(struct buffer *buffer, bytes_t bytes)
{
    if (bytes.size)
        memcpy(buffer_reserve(buffer, bytes.size), bytes.data, bytes.size);
    buffer->size += bytes.size;
}

/* `bytes` does not lie in the buffer. */
static inline void buffer_set(struct buffer *buffer, bytes_t bytes)
{
    buffer->size = 0;
    buffer_append(buffer, bytes);
}

static inline void buffer_append_byte(struct buffer *buffer, char byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Valid until the buffer next grows. */
static inline bytes_t buffer_bytes(const struct buffer *buffer)
{
    return (bytes_t){buffer->data ? buffer->data : "", buffer->size};
}

/* The contents as a C string. Valid until the buffer next changes. */
static inline const char *buffer_text(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = 0;
    return buffer->data;
}
