/* item_text.h - items as lines of a file. */
#pragma once

#include "cli/rows/spelling.h"

enum item_format {
    FORMAT_DYNAMODB, /* {"Item": typed values} */
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_TSV
};

struct text_column {
    bytes_t name;
    unsigned spellings; /* that suit every value so far; the first is the one in use */
};

struct item_writer {
    enum item_format format;
    /* Of CSV and TSV. */
    struct text_column *columns;
    size_t column_count;
    size_t key_count; /* the key's columns come first, and the rest ascend by name */
    bool chosen;      /* or else the user chose them, and other attributes are left out */
    bool unguarded;   /* cells that look like formulas are left as they are */
    bool untyped;     /* headings are names alone, whatever that loses */
};

static inline bool item_format_has_columns(enum item_format format)
{
    return format == FORMAT_CSV || format == FORMAT_TSV;
}

/* Nothing, for a format that has no header. */
void item_write_header(const struct item_writer *writer, struct buffer *out);

/* False if the item does not suit the header: it has an attribute that no column can hold.
 * `scratch` is for its own use. */
bool item_write_line(const struct item_writer *writer, bytes_t attributes, struct buffer *scratch,
                     struct buffer *out);
