/* report.c - what the report says to people, section by section. */
#include "cli/plan/report.h"

#include <math.h>

#include "cli/plan/wording.h"
#include "cli/text.h"

#define TEN_GIB (10.0 * 1024 * 1024 * 1024)

enum {
    TIMELINE_SHARDS_MAX = 64
};

struct writer {
    const struct report *report;
    struct page *page;
    struct arena *arena;
    double shards;
    int level; /* of a section's heading */
    const struct findings *findings;
    const struct study *study;
};

#define EACH_OUTCOME(each, writer)                                    \
    for (const struct outcome *(each) = (writer)->findings->outcomes; \
         (each) < (writer)->findings->outcomes + (writer)->study->model_count; (each)++)

#define SAY(writer, ...) \
    (writer)->page->paragraph((writer)->page, arena_printf((writer)->arena, __VA_ARGS__))

static void section(const struct writer *writer, const char *title)
{
    writer->page->heading(writer->page, writer->level, title);
}

static void add_row(const struct writer *writer, struct figure_table *table, struct table_row row)
{
    *ARENA_PUSH(writer->arena, table->rows, table->row_count) = row;
}

/* Shows the table, with its longest bar at full length unless that is under `least`. */
static void show(const struct writer *writer, struct figure_table *table, double least)
{
    for (size_t i = 0; i < table->row_count; i++)
        least = fmax(least, table->rows[i].bar);
    for (size_t i = 0; i < table->row_count && least > 0; i++)
        table->rows[i].bar /= least;
    writer->page->table(writer->page, table);
}

static const char *marked(const struct writer *writer, bool estimated, const char *figure)
{
    return estimated ? arena_printf(writer->arena, "≈%s", figure) : figure;
}

static void write_summary(const struct writer *writer)
{
    struct arena *arena = writer->arena;
    const struct load *total = &writer->study->total;
    SAY(writer, "%s, %s, %s and %s.%s", wording_counted(arena, total->of[MEASURE_ROWS], "row"),
        wording_size(arena, total->of[MEASURE_BYTES]),
        marked(writer, writer->study->keys.spilled,
               wording_counted(arena, total->of[MEASURE_KEYS], "partition key")),
        marked(writer, findings_items_estimated(writer->findings),
               wording_counted(arena, total->of[MEASURE_ITEMS], "distinct item")),
        study_is_sampled(writer->study) || writer->study->keys.spilled
            ? " A figure marked ≈ is estimated from a sample."
            : "");
    if (writer->study->skipped > 0)
        SAY(writer, "Left out: %s with no usable key (%s).",
            wording_counted(arena, (double)writer->study->skipped, "row"),
            writer->study->first_skipped);
}

static void draw_shards(const struct writer *writer)
{
    struct chart *charts = NULL;
    size_t count = 0;
    double top = ALARMING_RATIO;
    EACH_OUTCOME(outcome, writer)
        top = fmax(top, outcome->balance[MEASURE_ROWS].max_over_mean);
    EACH_OUTCOME(outcome, writer) {
        const struct model *model = outcome->model;
        double *values = ARENA_NEW(writer->arena, double, model->before.shards);
        for (size_t i = 0; i < model->before.shards; i++)
            values[i] = model->shards[i].of[MEASURE_ROWS] * writer->shards /
                        writer->study->total.of[MEASURE_ROWS];
        *ARENA_PUSH(writer->arena, charts, count) = (struct chart){
            model->name, model->description, values, model->before.shards, .top = top};
    }
    SAY(writer, "Rows on each shard:");
    writer->page->charts(writer->page, charts, count);
}

static void write_balance(const struct writer *writer)
{
    static const enum measure measures[] = {MEASURE_KEYS, MEASURE_BYTES, MEASURE_REQUESTS,
                                            MEASURE_ROWS};
    const struct findings *findings = writer->findings;
    struct figure_table table = {{"Scheme", "Keys", "Bytes", "Requests", "Rows", "Spread"},
                                 .bar_column = 4};
    section(writer, "Balance");
    SAY(writer,
        "The fullest shard over the mean, where 1.00 is even. Spread is the standard deviation of "
        "rows. Chance is what placing each key or row at random would give.");
    for (size_t i = 0; i <= writer->study->model_count; i++) {
        const struct outcome *outcome =
            i < writer->study->model_count ? &findings->outcomes[i] : NULL;
        const struct balance *balance = outcome ? outcome->balance : findings->chance;
        struct table_row row = {{outcome ? outcome->model->name : "(chance)"},
                                balance[MEASURE_ROWS].max_over_mean,
                                balance[MEASURE_ROWS].max_over_mean > ALARMING_RATIO};
        for (size_t m = 0; m < COUNT_OF(measures); m++)
            row.cells[m + 1] =
                marked(writer, outcome && findings_estimated(findings, outcome, measures[m]),
                       wording_ratio(writer->arena, balance[measures[m]].max_over_mean));
        row.cells[5] = marked(writer, outcome && outcome->estimated,
                              wording_percent(writer->arena, balance[MEASURE_ROWS].spread));
        add_row(writer, &table, row);
    }
    show(writer, &table, 2);
    draw_shards(writer);
}

static void write_salts(const struct writer *writer, const struct outcome *outcome)
{
    static const char *const names[SALT_KINDS] = {"random suffix", "calculated suffix",
                                                  "by Cleave"};
    struct arena *arena = writer->arena;
    bool sampled = study_is_sampled(writer->study);
    double unsalted = outcome->balance[MEASURE_REQUESTS].max_over_mean;
    struct figure_table table = {{"Salt", "Busiest", "Point read", "Query"}, .bar_column = 1};
    add_row(writer, &table,
            (struct table_row){{"none", wording_ratio(arena, unsalted), "1 / 1", "1 / 1"},
                               unsalted,
                               unsalted > ALARMING_RATIO});
    for (int i = 0; i < SALT_KINDS; i++) {
        const struct salt_effect *salt = &outcome->salts[i];
        if (salt->possible)
            add_row(writer, &table,
                    (struct table_row){
                        {names[i],
                         marked(writer, sampled && i != SALT_RANDOM,
                                wording_ratio(arena, salt->max_over_mean)),
                         arena_printf(arena, "%u / %u", salt->point_requests, salt->point_shards),
                         arena_printf(arena, "%u / %u", salt->query_requests, salt->query_shards)},
                        salt->max_over_mean,
                        salt->max_over_mean > ALARMING_RATIO});
    }
    size_t salted = writer->findings->salted_count;
    SAY(writer,
        "Salting the hottest %s under %s: the busiest shard's requests over the mean, and the "
        "requests / shards that a read of the hottest then takes.%s",
        salted == 1 ? "key" : wording_counted(arena, (double)salted, "key"), outcome->model->name,
        study_has_sort_key(writer->study) ? "" : " Other salts need a sort key.");
    show(writer, &table, 2);
}

static void write_hot_keys(const struct writer *writer)
{
    const struct findings *findings = writer->findings;
    struct arena *arena = writer->arena;
    section(writer, "Hot keys");
    if (findings->hot_key_count == 0) {
        SAY(writer, "No key stands out.");
        return;
    }
    bool estimated = writer->study->keys.spilled;
    struct figure_table table = {{"Key", "Rows", "Size", "Requests"}, .bar_column = 3};
    for (const struct hot_key *key = findings->hot_keys;
         key < findings->hot_keys + findings->hot_key_count; key++)
        add_row(
            writer, &table,
            (struct table_row){
                {wording_key(arena, key->total),
                 marked(writer, estimated, wording_count(arena, key->total->load.of[MEASURE_ROWS])),
                 marked(writer, estimated, wording_size(arena, key->total->load.of[MEASURE_BYTES])),
                 marked(writer, estimated, arena_printf(arena, "%.2f%%", 100 * key->share))},
                key->share,
                key->share * writer->shards > 1});
    show(writer, &table, 1 / writer->shards);
    /* Those who ask about one other store want its figures. */
    const struct outcome *last = &findings->outcomes[writer->study->model_count - 1];
    bool one_store = __builtin_popcount(writer->report->question->presets) == 1;
    write_salts(writer, one_store && last->salts[SALT_RANDOM].possible ? last : findings->hashed);
}

static void draw_timelines(const struct writer *writer)
{
    const struct model *models[] = {writer->findings->hashed->model,
                                    writer->findings->ranged->model};
    struct chart charts[COUNT_OF(models)];
    for (size_t i = 0; i < COUNT_OF(models); i++)
        charts[i] = (struct chart){models[i]->name,
                                   "each shard's share of the writes, oldest to newest",
                                   traffic_timeline(writer->arena, writer->study, models[i]),
                                   models[i]->before.shards,
                                   PERIODS,
                                   .top = fmin(1, 4 / writer->shards)};
    writer->page->charts(writer->page, charts, COUNT_OF(models));
}

static void write_new_writes(const struct writer *writer)
{
    static const char *const orders[] = {"is not sequential", "is sequential, and rises",
                                         "is sequential, and falls"};
    const struct reading *reading = writer->report->reading;
    section(writer, "New writes");
    SAY(writer,
        "In the order of %s, the key %s. The busiest shard's share of the newest tenth of the "
        "rows, "
        "where %s is even:",
        reading->timed ? text_printable(writer->arena, reading->time_column) : "the file",
        orders[writer->findings->order], wording_percent(writer->arena, 1 / writer->shards));
    struct figure_table table = {{"Scheme", "Busiest"}, .bar_column = 1};
    EACH_OUTCOME(outcome, writer)
        add_row(
            writer, &table,
            (struct table_row){
                {outcome->model->name, marked(writer, study_is_sampled(writer->study),
                                              wording_percent(writer->arena, outcome->new_writes))},
                outcome->new_writes,
                outcome->new_writes > fmax(ALARMING_RATIO / writer->shards, 0.1)});
    show(writer, &table, 1);
    if (writer->shards <= TIMELINE_SHARDS_MAX)
        draw_timelines(writer);
}

static void write_buckets(const struct writer *writer)
{
    static const char *const names[BUCKET_KINDS] = {"with the month", "with the day"};
    static const char *const queries[BUCKET_KINDS] = {"12", "365"};
    struct arena *arena = writer->arena;
    const struct load *largest = &writer->findings->largest->load;
    bool sampled = study_is_sampled(writer->study);
    struct figure_table table = {
        {"Partition key", "Largest", "Its rows", "Balance", "Queries a year"}, .bar_column = 1};
    add_row(
        writer, &table,
        (struct table_row){
            {"as it is", wording_size(arena, largest->of[MEASURE_BYTES]),
             wording_count(arena, largest->of[MEASURE_ROWS]),
             wording_ratio(arena, writer->findings->hashed->balance[MEASURE_ROWS].max_over_mean),
             "1"},
            .bar = largest->of[MEASURE_BYTES]});
    for (int i = 0; i < BUCKET_KINDS; i++) {
        const struct bucket_effect *effect = &writer->findings->growth.buckets[i];
        add_row(
            writer, &table,
            (struct table_row){
                {names[i], marked(writer, sampled, wording_size(arena, effect->largest_bytes)),
                 marked(writer, sampled, wording_count(arena, effect->largest_rows)),
                 marked(writer, sampled, wording_ratio(arena, effect->max_over_mean)), queries[i]},
                .bar = effect->largest_bytes});
    }
    SAY(writer, "A date in the partition key bounds it, but a read of a long period takes several "
                "queries:");
    show(writer, &table, 0);
}

static void write_growth(const struct writer *writer)
{
    struct arena *arena = writer->arena;
    const struct growth *growth = &writer->findings->growth;
    bool estimated = writer->study->keys.spilled;
    section(writer, "Growth");
    if (!growth->known) {
        SAY(writer,
            "The largest partition key holds %s. To see which keep growing, name a column of times "
            "with --time.",
            wording_size(arena, writer->findings->largest->load.of[MEASURE_BYTES]));
        return;
    }
    SAY(writer, "Over the %s of %s, %s kept growing to the end, with %s of the rows.",
        wording_days(arena, growth->days),
        text_printable(arena, writer->report->reading->time_column),
        marked(writer, estimated, wording_counted(arena, growth->keys, "partition key")),
        marked(writer, estimated,
               wording_percent(arena, growth->rows / writer->study->total.of[MEASURE_ROWS])));
    if (growth->fastest_count == 0)
        return;
    struct figure_table table = {{"Key", "A year adds", "Reaches 10 GiB in"}, .bar_column = 1};
    for (size_t i = 0; i < growth->fastest_count; i++) {
        const struct key_total *key = growth->fastest[i];
        double rate = growth_bytes_per_day(key),
               days = fmax(TEN_GIB - key->load.of[MEASURE_BYTES], 0) / rate;
        add_row(writer, &table,
                (struct table_row){{wording_key(arena, key),
                                    marked(writer, estimated, wording_size(arena, 365 * rate)),
                                    marked(writer, estimated, wording_days(arena, days))},
                                   rate,
                                   days < 365});
    }
    show(writer, &table, 0);
    write_buckets(writer);
}

static void write_reads(const struct writer *writer)
{
    section(writer, "Reads");
    SAY(writer,
        "Shards asked by a point read, a range within the largest key, a range across keys that "
        "holds "
        "1%% of the rows, and the first 10 rows in key order. In brackets, the share of such reads "
        "that are slow if each shard is slow 1 time in 100.");
    struct figure_table table = {
        .headings = {"Scheme", "Point", "Within a key", "Across keys", "Top 10"}};
    EACH_OUTCOME(outcome, writer) {
        struct table_row row = {.cells = {outcome->model->name}};
        for (int i = 0; i < READ_KINDS; i++) {
            double asked = outcome->shards_asked[i];
            bool estimated = i == READ_ACROSS_KEYS && model_is_ranged(outcome->model) &&
                             study_is_sampled(writer->study);
            row.cells[i + 1] = marked(
                writer, estimated,
                arena_printf(writer->arena, "%.*f (%s)", asked == floor(asked) ? 0 : 2, asked,
                             wording_percent(writer->arena, traffic_slow_share(asked))));
        }
        add_row(writer, &table, row);
    }
    show(writer, &table, 0);
}

static void write_resize(const struct writer *writer)
{
    struct arena *arena = writer->arena;
    double grow = (double)writer->report->question->grow,
           least = fabs(grow - writer->shards) / fmax(grow, writer->shards);
    section(writer, arena_printf(arena, "From %.0f to %s", writer->shards,
                                 wording_counted(arena, grow, "shard")));
    SAY(writer, "Evenly spread rows would need %s to move.", wording_percent(arena, least));
    struct figure_table table = {{"Scheme", "Rows moved", "Shards that give", "Balance after"},
                                 .bar_column = 1};
    EACH_OUTCOME(outcome, writer)
        add_row(writer, &table,
                (struct table_row){
                    {outcome->model->name,
                     marked(writer, outcome->estimated, wording_percent(arena, outcome->moved)),
                     wording_count(arena, outcome->relieved),
                     marked(writer, outcome->estimated,
                            wording_ratio(arena, outcome->grown.max_over_mean))},
                    outcome->moved,
                    outcome->moved > 2 * least});
    show(writer, &table, 1);
}

static void write_collisions(const struct writer *writer)
{
    struct arena *arena = writer->arena;
    bool estimated = writer->study->keys.spilled;
    section(writer, "Hash collisions");
    SAY(writer, "Pairs of keys with the same hash. They share a shard, which matters only if the "
                "hash stands in for the key.");
    struct figure_table table = {.headings = {"Hash", "At 32 bits", "At 64 bits"}};
    EACH_OUTCOME(outcome, writer) {
        const struct model *model = outcome->model;
        if (outcome == writer->findings->hashed ||
            (model->hash && !isnan(outcome->collisions.at_32_bits)))
            add_row(
                writer, &table,
                (struct table_row){
                    .cells = {model->hash ? model->name : model->function->name,
                              marked(writer, estimated,
                                     wording_count(arena, outcome->collisions.at_32_bits)),
                              model->hash_bits
                                  ? arena_printf(arena, "has %u", model->hash_bits)
                                  : marked(writer, estimated,
                                           wording_count(arena, outcome->collisions.at_64_bits))}});
    }
    struct collisions expected = writer->findings->expected_collisions;
    add_row(writer, &table,
            (struct table_row){.cells = {"(chance)", wording_count(arena, expected.at_32_bits),
                                         wording_count(arena, expected.at_64_bits)}});
    show(writer, &table, 0);
}

static void write_comparison(const struct writer *writer)
{
    const struct report *report = writer->report;
    struct arena *arena = writer->arena;
    struct figure_table table = {{"Key", "Keys", "Hottest", "Sequential", "Busiest shard"},
                                 .bar_column = 4};
    for (size_t i = 0; i < report->reading->study_count; i++) {
        const struct findings *findings = &report->candidates[i];
        const struct outcome *scheme =
            report->question->scans ? findings->ranged : findings->hashed;
        double busiest = scheme->balance[MEASURE_REQUESTS].max_over_mean;
        bool spilled = findings->study->keys.spilled;
        add_row(
            writer, &table,
            (struct table_row){
                {wording_columns(arena, &findings->study->key, false),
                 marked(writer, spilled,
                        wording_count(arena, findings->study->total.of[MEASURE_KEYS])),
                 findings->hot_key_count
                     ? marked(writer, spilled, wording_percent(arena, findings->hot_keys->share))
                     : "none",
                 findings->order != ORDER_NONE ? "yes" : "no",
                 marked(writer, scheme->estimated, wording_ratio(arena, busiest))},
                busiest,
                busiest > ALARMING_RATIO});
    }
    writer->page->heading(writer->page, 2, "The keys compared");
    show(writer, &table, 2);
}

static void write_advice(const struct writer *writer)
{
    const struct advice *advice = &writer->report->advice;
    if (writer->report->reading->study_count > 1)
        write_comparison(writer);
    writer->page->heading(writer->page, 2, "Recommendation");
    for (size_t i = 0; i < advice->paragraph_count; i++)
        writer->page->paragraph(writer->page, advice->paragraphs[i]);
    writer->page->code(writer->page, advice->create_table);
}

void report_write(const struct report *report, struct page *page)
{
    struct arena *arena = report->arena;
    struct writer writer = {report, page, arena, (double)report->question->shards, .level = 3};
    const char *path = report->question->input.path;
    page->heading(
        page, 1,
        arena_printf(arena, "%s on %s",
                     strcmp(path, "-") == 0
                         ? "Standard input"
                         : text_printable(arena, bytes_of(*basename(path) ? basename(path) : path)),
                     wording_counted(arena, writer.shards, "shard")));
    if (!page->scrolls)
        write_advice(&writer);
    for (size_t i = 0; i < report->reading->study_count; i++) {
        writer.findings = &report->candidates[i];
        writer.study = writer.findings->study;
        page->heading(
            page, 2,
            arena_printf(arena, "Key: %s", wording_columns(arena, &writer.study->key, false)));
        write_summary(&writer);
        write_balance(&writer);
        write_hot_keys(&writer);
        write_new_writes(&writer);
        write_growth(&writer);
        write_reads(&writer);
        write_resize(&writer);
        write_collisions(&writer);
    }
    if (page->scrolls)
        write_advice(&writer);
}
