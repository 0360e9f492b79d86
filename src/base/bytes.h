/* bytes.h - short names for borrowed bytes. Users' text may hold NUL, so it is never a C string. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "cleave/bytes.h"

typedef struct cleave_bytes bytes_t;

#define BYTES(literal) ((bytes_t){"" literal, sizeof(literal) - 1})

/* The two arguments that "%.*s" takes. */
#define BYTES_ARG(bytes) (int)(bytes).size, (bytes).data ? (bytes).data : ""

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define GREATEST(a, b) ((a) > (b) ? (a) : (b))

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

static inline bytes_t bytes_of(const char *text)
{
    return (bytes_t){text, strlen(text)};
}

static inline int bytes_compare(bytes_t a, bytes_t b)
{
    return cleave_bytes_compare(a, b);
}

static inline bool bytes_equal(bytes_t a, bytes_t b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool bytes_less(bytes_t a, bytes_t b)
{
    return bytes_compare(a, b) < 0;
}

static inline bool bytes_has_prefix(bytes_t bytes, bytes_t prefix)
{
    return bytes.size >= prefix.size && bytes_equal((bytes_t){bytes.data, prefix.size}, prefix);
}

static inline bytes_t bytes_skip(bytes_t bytes, size_t count)
{
    return (bytes_t){bytes.data + count, bytes.size - count};
}

/* Where `text` is among `names`, or -1. */
static inline int bytes_index(bytes_t text, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (bytes_equal(text, bytes_of(names[i])))
            return (int)i;
    }
    return -1;
}

/* For qsort and bsearch, over bytes_t or any struct that starts with one. */
static inline int bytes_order(const void *a, const void *b)
{
    return bytes_compare(*(const bytes_t *)a, *(const bytes_t *)b);
}

/* Reads decimal digits, and nothing else, as a number of at most `max`. */
static inline bool bytes_to_number(bytes_t text, uint64_t max, uint64_t *out)
{
    *out = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned)(text.data[i] - '0');
        if (digit > 9 || digit > max || *out > (max - digit) / 10)
            return false;
        *out = *out * 10 + digit;
    }
    return text.size > 0;
}

enum {
    DECIMAL_DIGITS_MAX = 21
};

/* Writes `number` in decimal, and a NUL, at the end of `room`. Many times faster than printf. */
static inline bytes_t bytes_of_number(uint64_t number, char room[DECIMAL_DIGITS_MAX])
{
    char *end = room + DECIMAL_DIGITS_MAX - 1, *at = end;
    *end = 0;
    do {
        *--at = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    return (bytes_t){at, (size_t)(end - at)};
}
