/* text.h - cuts and compares ASCII text, whatever the locale. */
#pragma once

#include <strings.h>

#include "base/bytes.h"

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static inline bytes_t bytes_trim(bytes_t text)
{
    while (text.size > 0 && is_blank(text.data[0]))
        text = bytes_skip(text, 1);
    while (text.size > 0 && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Takes the text up to the next `separator`, or all of it, off `rest`. False if none is left. */
static inline bool bytes_cut(bytes_t *rest, char separator, bytes_t *piece)
{
    if (rest->size == 0)
        return false;
    const char *end = memchr(rest->data, separator, rest->size);
    *piece = (bytes_t){rest->data, end ? (size_t)(end - rest->data) : rest->size};
    *rest = bytes_skip(*rest, piece->size + (end != NULL));
    return true;
}

/* Whether the two differ at most in case. Neither holds a NUL. */
static inline bool bytes_equal_folded(bytes_t a, bytes_t b)
{
    return a.size == b.size && (a.size == 0 || strncasecmp(a.data, b.data, a.size) == 0);
}
