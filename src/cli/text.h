/* text.h - text for people: names matched loosely, counts, and users' text kept as text. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

static inline bool text_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Whether two column names differ only in case, or in spaces, hyphens and underscores. */
bool text_names_match(bytes_t a, bytes_t b);

/* Valid UTF-8, made safe for one line of a terminal: control characters are escaped, and long text
 * is cut short. */
const char *text_printable(struct arena *arena, bytes_t text);

/* The same, for a whole message that may quote such text. */
const char *text_message(struct arena *arena, bytes_t text);

/* The same, at any length. JSON stays JSON. */
const char *text_escaped(struct arena *arena, bytes_t text);

/* Whether a spreadsheet might run this cell, once any leading apostrophes are gone. An export puts
 * one more apostrophe before such a cell, and reading takes one off. */
bool text_is_like_formula(bytes_t text);

static inline bytes_t text_unguarded(bytes_t cell)
{
    return bytes_skip(cell, cell.size > 1 && cell.data[0] == '\'' && text_is_like_formula(cell));
}

/* Such as "1,234,567". */
const char *text_count(struct arena *arena, uint64_t count);

/* Such as "1 row" or "2,000 rows". */
const char *text_counted(struct arena *arena, uint64_t count, const char *noun);

/* How many of a terminal's columns printable text takes. */
size_t text_width(bytes_t text);
