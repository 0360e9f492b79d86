/* html.c - a page as one document that runs no script and fetches nothing. */
#include "cli/plan/page.h"

#include <math.h>

static const char head[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none';style-src "
    "'unsafe-inline'\">\n"
    "<style>\n"
    ":root{color-scheme:light dark;--ink:#1c2430;--soft:#5b6675;--line:#dfe3e9;--paper:#fff;"
    "--panel:#f4f6f9;--bar:#3572b8;--alarm:#c8462f}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e8ee;--soft:#9aa5b4;--line:#333b47;"
    "--paper:#151a21;--panel:#1e252f;--bar:#62a0e6;--alarm:#f0806a}}\n"
    "body{margin:0 auto;padding:1.5rem 1rem 4rem;max-width:60rem;background:var(--paper);"
    "color:var(--ink);font:15px/1.5 system-ui,sans-serif}\n"
    "h1,h2,p,th[scope=row]{overflow-wrap:anywhere}\n"
    "h1{font-size:1.7rem;margin:0}h3{font-size:1.05rem;margin:2rem 0 .3rem}\n"
    "h2{font-size:1.3rem;margin:2.2rem 0 .6rem;padding-top:1rem;border-top:2px solid var(--line)}\n"
    "p{max-width:48rem;margin:.7rem 0}\n"
    "pre{background:var(--panel);padding:1rem;border-radius:6px;font-size:.8rem;"
    "white-space:pre-wrap;overflow-wrap:anywhere}\n"
    ".table{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.25rem .7rem;border-bottom:1px solid var(--line);text-align:right}\n"
    "td{white-space:nowrap}thead th{color:var(--soft);font-size:.85rem}\n"
    "th:first-child{text-align:left;padding-left:0;min-width:8rem}th[scope=row]{font-weight:400}\n"
    ".bar{width:14rem;min-width:4rem;padding-left:0}\n"
    ".bar div{height:.75rem;border-radius:2px;background:var(--bar)}\n"
    ".alarming .bar div{background:var(--alarm)}\n"
    ".charts{display:grid;gap:.8rem;margin:1rem 0;"
    "grid-template-columns:repeat(auto-fill,minmax(min(17rem,100%),1fr))}\n"
    "figure{margin:0;padding:.8rem;background:var(--panel);border-radius:6px}\n"
    "figcaption{font-size:.8rem;color:var(--soft);margin-top:.3rem}figcaption b{color:var(--ink)}\n"
    "svg{display:block;width:100%}rect{fill:var(--bar)}rect.alarming{fill:var(--alarm)}\n"
    "text{fill:var(--soft);font-size:9px}line{stroke:var(--ink);stroke-dasharray:3 3}\n"
    "@media(max-width:36rem){.bar,thead td{display:none}th,td{padding:.25rem .3rem}"
    "th:first-child{min-width:6rem}}\n"
    "</style>\n";

/* Of a chart, in its own units. */
enum {
    MARGIN = 30,
    WIDTH = 240,
    HEIGHT = 90,
    TOP = 6,
    LABELS_MAX = 12
};

static void write_element(struct page *page, const char *open, const char *text, const char *close)
{
    buffer_append(&page->out, bytes_of(open));
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            buffer_printf(&page->out, "&#%d;", *text);
        else
            buffer_append_byte(&page->out, *text);
    }
    buffer_append(&page->out, bytes_of(close));
}

static void write_heading(struct page *page, int level, const char *text)
{
    buffer_printf(&page->out, "<h%d>", level);
    write_element(page, "", text, "");
    buffer_printf(&page->out, "</h%d>\n", level);
}

static void write_paragraph(struct page *page, const char *text)
{
    write_element(page, "<p>", text, "</p>\n");
}

static void write_code(struct page *page, const char *text)
{
    write_element(page, "<pre>", text, "</pre>\n");
}

static void write_table(struct page *page, const struct figure_table *table)
{
    struct buffer *out = &page->out;
    size_t columns = table_width(table);
    buffer_append(out, BYTES("<div class=table><table><thead><tr>"));
    for (size_t c = 0; c < columns; c++)
        write_element(page, "<th>", table->headings[c],
                      c > 0 && c == table->bar_column ? "<td>" : "");
    buffer_append(out, BYTES("<tbody>\n"));
    for (const struct table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        write_element(page,
                      row->alarming ? "<tr class=alarming><th scope=row>" : "<tr><th scope=row>",
                      row->cells[0], "");
        for (size_t c = 1; c < columns; c++) {
            write_element(page, "<td>", row->cells[c], "");
            if (c == table->bar_column)
                buffer_printf(out, "<td class=bar><div style='width:%.1f%%'></div>",
                              100 * row->bar);
        }
        buffer_append_byte(out, '\n');
    }
    buffer_append(out, BYTES("</table></div>\n"));
}

static void label(struct buffer *out, double x, double y, const char *anchor, const char *text)
{
    buffer_printf(out, "<text x=%.1f y=%.1f text-anchor=%s>%s</text>", x, y, anchor, text);
}

/* NULL for the shards that there is no room to name. */
static const char *shard_label(struct buffer *out, const struct chart *chart, size_t shard,
                               size_t room)
{
    size_t step = (chart->shards + room - 1) / room;
    return shard % step == 0 ? arena_printf(out->arena, "s%zu", shard + 1) : NULL;
}

static void draw_columns(struct buffer *out, const struct chart *chart)
{
    double step = (double)WIDTH / (double)chart->shards, mean = TOP + HEIGHT * (1 - 1 / chart->top);
    for (size_t i = 0; i < chart->shards; i++) {
        double height = HEIGHT * fmin(chart->values[i] / chart->top, 1),
               x = MARGIN + step * (double)i;
        buffer_printf(out,
                      "<rect x=%.2f y=%.1f width=%.2f height=%.1f%s><title>s%zu: %.2f times the "
                      "mean</title></rect>",
                      x + step * 0.1, TOP + HEIGHT - height, step * 0.8, height,
                      chart->values[i] > ALARMING_RATIO ? " class=alarming" : "", i + 1,
                      chart->values[i]);
        const char *name =
            shard_label(out, chart, i, chart->shards > LABELS_MAX ? LABELS_MAX / 2 : LABELS_MAX);
        if (name)
            label(out, x + step / 2, TOP + HEIGHT + 11, "middle", name);
    }
    buffer_printf(out, "<line x1=%d x2=%d y1=%.1f y2=%.1f></line>", MARGIN, MARGIN + WIDTH, mean,
                  mean);
    label(out, MARGIN - 3, mean + 3, "end", "mean");
    label(out, MARGIN - 3, TOP + 3, "end", arena_printf(out->arena, "%.1f×", chart->top));
}

static void draw_timeline(struct buffer *out, const struct chart *chart)
{
    double width = (double)WIDTH / (double)chart->periods,
           height = (double)HEIGHT / (double)chart->shards;
    for (size_t shard = 0; shard < chart->shards; shard++) {
        double y = TOP + height * (double)shard;
        for (size_t period = 0; period < chart->periods; period++) {
            double share = chart->values[shard * chart->periods + period];
            if (share > 0)
                buffer_printf(out,
                              "<rect x=%.1f y=%.2f width=%.1f height=%.2f "
                              "opacity=%.2f><title>s%zu: %.0f%%</title></rect>",
                              MARGIN + width * (double)period, y, width * 0.92, height * 0.92,
                              fmin(share / chart->top, 1), shard + 1, 100 * share);
        }
        const char *name = shard_label(out, chart, shard, LABELS_MAX * 2 / 3);
        if (name)
            label(out, MARGIN - 3, y + height / 2 + 3, "end", name);
    }
    label(out, MARGIN, TOP + HEIGHT + 11, "start", "oldest");
    label(out, MARGIN + WIDTH, TOP + HEIGHT + 11, "end", "newest");
}

static void write_charts(struct page *page, const struct chart *charts, size_t count)
{
    struct buffer *out = &page->out;
    buffer_append(out, BYTES("<div class=charts>\n"));
    for (const struct chart *chart = charts; chart < charts + count; chart++) {
        buffer_printf(out, "<figure><svg role=img viewBox='0 0 %d %d'>", MARGIN + WIDTH,
                      TOP + HEIGHT + 14);
        (chart->periods > 0 ? draw_timeline : draw_columns)(out, chart);
        write_element(page, "</svg><figcaption><b>", chart->title, "</b>: ");
        write_element(page, "", chart->caption, "</figcaption></figure>\n");
    }
    buffer_append(out, BYTES("</div>\n"));
}

struct page html_page(struct arena *arena, const char *title)
{
    struct page page = {{.arena = arena}, true,       false,       write_heading,
                        write_paragraph,  write_code, write_table, write_charts};
    write_element(&page, head, "", "");
    write_element(&page, "<title>", title, "</title>\n");
    return page;
}
