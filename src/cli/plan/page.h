/* page.h - what a report is made of, so that it is written once for terminals and browsers.
 *
 * All text is plain and free of control characters, but for line breaks in code.
 */
#pragma once

#include "base/buffer.h"

/* A shard with this many times the mean load is drawn in red. */
#define ALARMING_RATIO 1.5

enum {
    TABLE_COLUMNS_MAX = 8
};

struct table_row {
    const char *cells[TABLE_COLUMNS_MAX]; /* the first names the row, and the rest are figures */
    double bar;                           /* from 0 to 1 */
    bool alarming;
};

struct figure_table {
    const char *headings[TABLE_COLUMNS_MAX]; /* as many as there are columns */
    size_t bar_column;                       /* the one that has a bar after it, or 0 */
    struct table_row *rows;
    size_t row_count;
};

/* A value for each shard: its load over the mean, or its share of each period's writes. */
struct chart {
    const char *title, *caption;
    const double *values;
    size_t shards;
    size_t periods; /* 0 unless it is a timeline */
    double top;     /* of the scale */
};

struct page {
    struct buffer out;
    bool colour;
    bool scrolls; /* so its end is what a reader sees first */
    /* Level 1 is the title. */
    void (*heading)(struct page *page, int level, const char *text);
    void (*paragraph)(struct page *page, const char *text);
    void (*code)(struct page *page, const char *text);
    void (*table)(struct page *page, const struct figure_table *table);
    void (*charts)(struct page *page, const struct chart *charts, size_t count);
};

struct page terminal_page(struct arena *arena, bool colour);

struct page html_page(struct arena *arena, const char *title);

static inline size_t table_width(const struct figure_table *table)
{
    size_t width = 0;
    while (width < TABLE_COLUMNS_MAX && table->headings[width])
        width++;
    return width;
}
