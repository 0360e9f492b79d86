/* item_text.h - items as lines of a file. */
#pragma once

#include "base/buffer.h"

enum item_format {
    FORMAT_DYNAMODB, /* {"Item": typed values}: the only one that loses nothing */
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_TSV
};

struct item_writer {
    enum item_format format;
    /* Of CSV and TSV. */
    const bytes_t *columns;
    size_t column_count, key_count; /* the key comes first */
    bool unguarded;                 /* cells that look like formulas are left as they are */
};

static inline bool item_format_has_columns(enum item_format format)
{
    return format == FORMAT_CSV || format == FORMAT_TSV;
}

/* Nothing, for a format that has no header. */
void item_write_header(const struct item_writer *writer, struct buffer *out);

/* Returns how many of the attributes it wrote, or SIZE_MAX for all. `scratch` is for its own use.
 */
size_t item_write_line(const struct item_writer *writer, bytes_t attributes, struct buffer *scratch,
                       struct buffer *out);
