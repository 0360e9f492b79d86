/* terminal.c - a page as lines of text, with bars drawn in block characters. */
#include "cli/plan/page.h"

#include <math.h>

#include "cli/text.h"

enum {
    LINE_WIDTH = 80,
    BAR_WIDTH = 20,
    SPARK_WIDTH = 64
};

static void pad(struct page *page, size_t count)
{
    buffer_printf(&page->out, "%*s", (int)count, "");
}

static void style(struct page *page, const char *code)
{
    if (page->colour)
        buffer_printf(&page->out, "\033[%sm", code);
}

static void end_line(struct page *page)
{
    while (page->out.size > 0 && page->out.data[page->out.size - 1] == ' ')
        page->out.size--;
    buffer_append_byte(&page->out, '\n');
}

static void write_heading(struct page *page, int level, const char *text)
{
    buffer_append(&page->out, bytes_of(level > 1 ? "\n" : ""));
    style(page, "1");
    buffer_append(&page->out, bytes_of(text));
    style(page, "0");
    end_line(page);
    for (size_t i = text_width(bytes_of(text)); i > 0; i--)
        buffer_append(&page->out, bytes_of(level < 3 ? "═" : "─"));
    end_line(page);
}

/* Leaves a blank line after whatever came before, unless that is a heading's rule. */
static void start_block(struct page *page)
{
    bytes_t tail = bytes_skip(buffer_bytes(&page->out), page->out.size - strlen("─\n"));
    if (!bytes_equal(tail, BYTES("─\n")) && !bytes_equal(tail, BYTES("═\n")))
        end_line(page);
}

static void write_paragraph(struct page *page, const char *text)
{
    start_block(page);
    for (size_t column = 0; *text; text += *text == ' ') {
        bytes_t word = {text, strcspn(text, " ")};
        if (column > 0 && column + text_width(word) > LINE_WIDTH) {
            end_line(page);
            column = 0;
        }
        buffer_printf(&page->out, "%.*s ", BYTES_ARG(word));
        column += text_width(word) + 1;
        text += word.size;
    }
    end_line(page);
}

static void write_code(struct page *page, const char *text)
{
    start_block(page);
    buffer_printf(&page->out, "%s\n", text);
}

static void write_bar(struct page *page, const struct table_row *row)
{
    static const char *const eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    long length = row ? lround(row->bar * BAR_WIDTH * 8) : 0;
    pad(page, 1);
    style(page, row && row->alarming ? "31" : "34");
    for (int i = 0; i < BAR_WIDTH; i++, length -= 8)
        buffer_append(&page->out, bytes_of(eighths[length < 0 ? 0 : LEAST(length, 8)]));
    style(page, "0");
}

static void write_table(struct page *page, const struct figure_table *table)
{
    size_t columns = table_width(table), widths[TABLE_COLUMNS_MAX];
    for (size_t c = 0; c < columns; c++) {
        widths[c] = text_width(bytes_of(table->headings[c]));
        for (size_t r = 0; r < table->row_count; r++)
            widths[c] = GREATEST(widths[c], text_width(bytes_of(table->rows[r].cells[c])));
    }
    start_block(page);
    for (size_t r = 0; r <= table->row_count; r++) {
        const struct table_row *row = r ? &table->rows[r - 1] : NULL;
        for (size_t c = 0; c < columns; c++) {
            bytes_t cell = bytes_of(row ? row->cells[c] : table->headings[c]);
            size_t gap = widths[c] - text_width(cell);
            pad(page, 2 + (c ? gap : 0));
            buffer_append(&page->out, cell);
            pad(page, c ? 0 : gap);
            if (c > 0 && c == table->bar_column)
                write_bar(page, row);
        }
        end_line(page);
    }
}

/* Few shards get several characters each; of many, each character shows the fullest of a group. */
static void write_spark(struct page *page, const struct chart *chart)
{
    static const char *const levels[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t group = (chart->shards + SPARK_WIDTH - 1) / SPARK_WIDTH,
           repeat = chart->shards <= 8 ? 2 : 1;
    for (size_t first = 0; first < chart->shards; first += group) {
        double most = 0;
        for (size_t i = first; i < first + group && i < chart->shards; i++)
            most = fmax(most, chart->values[i]);
        for (size_t i = 0; i < repeat; i++)
            buffer_append(&page->out, bytes_of(levels[(int)fmin(ceil(8 * most / chart->top), 8)]));
    }
}

static void write_charts(struct page *page, const struct chart *charts, size_t count)
{
    if (charts->periods > 0)
        return;
    size_t width = 0;
    for (size_t i = 0; i < count; i++)
        width = GREATEST(width, strlen(charts[i].title));
    start_block(page);
    for (const struct chart *chart = charts; chart < charts + count; chart++) {
        buffer_printf(&page->out, "  %-*s  ", (int)width, chart->title);
        style(page, "34");
        write_spark(page, chart);
        style(page, "0");
        if (chart->shards > 16)
            buffer_printf(&page->out, "\n  %*s", (int)width, "");
        buffer_printf(&page->out, "  %s\n", chart->caption);
    }
}

struct page terminal_page(struct arena *arena, bool colour)
{
    return (struct page){{.arena = arena}, colour,     true,        write_heading,
                         write_paragraph,  write_code, write_table, write_charts};
}
