/* text.h - small jobs on the text of users' files. */
#pragma once

#include "base/arena.h"

static inline bool text_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bytes_t text_trim(bytes_t text)
{
    while (text.size > 0 && (text.data[0] == ' ' || text.data[0] == '\t'))
        text = bytes_skip(text, 1);
    while (text.size > 0 && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\t'))
        text.size--;
    return text;
}

/* Whether two column names differ only in case, or in spaces, hyphens and underscores. */
bool text_names_match(bytes_t a, bytes_t b);

/* Valid UTF-8, made safe for one line of a terminal: control characters are escaped, and long text
 * is cut short. */
const char *text_printable(struct arena *arena, bytes_t text);

/* The same, for a whole message that may quote such text. */
const char *text_message(struct arena *arena, bytes_t text);

/* Whether a spreadsheet might run this cell, once any leading apostrophes are gone. An export puts
 * one more apostrophe before such a cell, and reading takes one off. */
bool text_is_like_formula(bytes_t text);

static inline bytes_t text_unguarded(bytes_t cell)
{
    return bytes_skip(cell, cell.size > 1 && cell.data[0] == '\'' && text_is_like_formula(cell));
}

/* How many of a terminal's columns printable text takes. */
size_t text_width(bytes_t text);
