/* ascii.h - the characters that the languages are written in, whatever the locale. */
#pragma once

#include "base/bytes.h"

static inline bool ascii_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char ascii_upper(char c)
{
    return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c;
}

static inline char ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static inline bool ascii_letter(char c)
{
    return ascii_upper(c) >= 'A' && ascii_upper(c) <= 'Z';
}

static inline bool ascii_word_part(char c)
{
    return ascii_letter(c) || ascii_digit(c) || c == '_';
}

static inline bool ascii_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* The first position from `start` on whose character is not a `member`. */
static inline size_t ascii_span(bytes_t text, size_t start, bool (*member)(char))
{
    while (start < text.size && member(text.data[start]))
        start++;
    return start;
}

/* Whether `text` is `word`, in any case. */
static inline bool ascii_is_word(bytes_t text, const char *word)
{
    for (size_t i = 0; i < text.size; i++) {
        if (word[i] == 0 || ascii_upper(text.data[i]) != ascii_upper(word[i]))
            return false;
    }
    return word[text.size] == 0;
}
