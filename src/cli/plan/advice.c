/* advice.c - picks a key and a scheme, and says why in plain words. */
#include "cli/plan/report.h"

#include <math.h>

#include "cli/plan/wording.h"

/* Worth acting on: a shard this far above the mean, and twice as far as chance explains. */
#define UNEVEN 1.2

/* Short of this, the key that was named first is kept. */
#define CLEARLY_BETTER 1.02

/* Above this, a partition key takes long to move, and other stores start to struggle. */
#define LARGE_KEY_BYTES (100.0 * 1024 * 1024)

enum {
    KEYS_PER_SHARD_MIN = 25,
    HORIZON_DAYS = 5 * 365
};

static void say(struct report *report, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static void say(struct report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *ARENA_PUSH(report->arena, report->advice.paragraphs, report->advice.paragraph_count) =
        arena_vprintf(report->arena, format, arguments);
    va_end(arguments);
}

/* A key such as today's date: each value takes all the writes for a while, whatever the scheme. */
static bool is_written_in_turn(const struct findings *findings)
{
    const struct load *total = &findings->study->total;
    return findings->order != ORDER_NONE && total->of[MEASURE_ROWS] >= 2 * total->of[MEASURE_KEYS];
}

static bool is_uneven(const struct findings *findings, const struct outcome *scheme,
                      enum measure measure)
{
    double excess = scheme->balance[measure].max_over_mean - 1;
    return excess > UNEVEN - 1 && excess > 2 * (findings->chance[measure].max_over_mean - 1);
}

static const struct outcome *scheme_for(const struct report *report,
                                        const struct findings *findings)
{
    return report->question->scans ? findings->ranged : findings->hashed;
}

/* The busiest shard's load over the mean, made worse by the rows that the key would lose. */
static double badness(const struct report *report, const struct findings *findings)
{
    const struct study *study = findings->study;
    const struct outcome *scheme = scheme_for(report, findings);
    double shards = (double)report->question->shards;
    double worst = fmax(scheme->balance[MEASURE_BYTES].max_over_mean,
                        scheme->balance[MEASURE_REQUESTS].max_over_mean);
    if (is_written_in_turn(findings) || (findings->order != ORDER_NONE && report->question->scans))
        worst = shards;
    else if (findings->order != ORDER_NONE)
        worst *= UNEVEN; /* it rules out key ranges later */
    bool loses = report->question->sort && !findings_items_estimated(findings);
    return worst * (double)report->reading->rows /
           study->total.of[loses ? MEASURE_ITEMS : MEASURE_ROWS];
}

static void name_choice(struct report *report)
{
    struct arena *arena = report->arena;
    const struct study *study = report->best->study;
    const struct outcome *scheme = report->advice.scheme;
    const char *sort =
        study_has_sort_key(study)
            ? arena_printf(arena, ", sorted by %s", wording_columns(arena, &study->key, true))
            : "";
    say(report,
        "%s by %s%s, %s. On %s, the busiest takes %s times its share of requests, where chance "
        "alone "
        "would give %s. Going to %s moves %s of the rows.",
        is_written_in_turn(report->best)   ? "This is a poor key, as below. If you must, partition"
        : report->reading->study_count > 1 ? "Of these keys, partition"
                                           : "Partition",
        wording_columns(arena, &study->key, false), sort,
        report->question->scans ? "in key ranges" : "hashed into fixed partitions",
        wording_counted(arena, (double)report->question->shards, "shard"),
        wording_ratio(arena, scheme->balance[MEASURE_REQUESTS].max_over_mean),
        wording_ratio(arena, report->best->chance[MEASURE_REQUESTS].max_over_mean),
        wording_count(arena, (double)report->question->grow),
        wording_percent(arena, scheme->moved));
}

static void warn_of_lost_rows(struct report *report)
{
    struct arena *arena = report->arena;
    const struct study *study = report->best->study;
    double repeats = study->total.of[MEASURE_ROWS] - study->total.of[MEASURE_ITEMS];
    bool estimated = findings_items_estimated(report->best);
    if (repeats > estimated * study->total.of[MEASURE_ROWS] / 50)
        say(report,
            "The key is not unique: %s%s would overwrite an earlier one. Unless they are updates, "
            "%s.",
            estimated ? "about " : "", wording_counted(arena, repeats, "row"),
            study_has_sort_key(study) ? "add a column that tells them apart to --sort"
                                      : "name a column that tells them apart with --sort");
    if (study->skipped > 0)
        say(report, "A table would refuse %s, which this report leaves out (%s).",
            wording_counted(arena, (double)study->skipped, "row"), study->first_skipped);
}

static void warn_of_order(struct report *report)
{
    const struct findings *findings = report->best;
    const char *share = wording_percent(report->arena, findings->ranged->new_writes);
    if (is_written_in_turn(findings))
        say(report,
            "The key is sequential, and each value is written many times before the next. So at "
            "any moment one partition key takes all the writes, even when it is hashed. Put a "
            "column that varies first, and move this one to the sort key.");
    else if (findings->order != ORDER_NONE && report->question->scans)
        say(report,
            "The key is sequential, so one range takes %s of new writes. When that range runs hot, "
            "Cleave salts it, and reads of recent keys then ask every shard.",
            share);
    else if (findings->order != ORDER_NONE)
        say(report,
            "The key is sequential. Hashing spreads it; under key ranges, one shard would take %s "
            "of new writes.",
            share);
    else if (findings->study->key_has_dates && !report->reading->timed)
        say(report,
            "The key holds dates, which are out of order in this file. If they tell when each row "
            "is written, the key is sequential: name the column with --time as well.");
}

static void warn_of_skew(struct report *report)
{
    struct arena *arena = report->arena;
    const struct findings *findings = report->best;
    const struct outcome *scheme = report->advice.scheme;
    double keys = findings->study->total.of[MEASURE_KEYS],
           shards = (double)report->question->shards;
    if (keys < KEYS_PER_SHARD_MIN * shards && keys < findings->study->total.of[MEASURE_ROWS])
        say(report,
            "With only %s, the load cannot be spread finely, and more shards will help less and "
            "less. A key with more values, or of two columns, would do better.",
            wording_counted(arena, keys, "distinct key"));
    if (findings->hot_key_count == 0 || findings->hot_keys->share * shards < 0.5 ||
        !is_uneven(findings, scheme, MEASURE_REQUESTS))
        return;
    const char *remedy =
        "It is one item, which no scheme can split. Cleave combines its reads and writes; "
        "in other stores, spread its writes with a random suffix.";
    if (scheme->salts[SALT_SERVER].possible)
        remedy = arena_printf(
            arena,
            "Cleave salts such keys when they run hot, which would bring the busiest shard "
            "to %s times its share. A query on a salted key then asks every shard.",
            wording_ratio(arena, scheme->salts[SALT_SERVER].max_over_mean));
    say(report, "\"%s\" alone takes %s of requests. %s",
        wording_key(arena, findings->hot_keys->total),
        wording_percent(arena, findings->hot_keys->share), remedy);
}

static void warn_of_growth(struct report *report)
{
    struct arena *arena = report->arena;
    const struct growth *growth = &report->best->growth;
    if (growth->fastest_count == 0)
        return;
    double rate = growth_bytes_per_day(growth->fastest[0]);
    if (rate * HORIZON_DAYS < LARGE_KEY_BYTES)
        return;
    bool daily = rate * 31 > LARGE_KEY_BYTES;
    say(report,
        "\"%s\" grows without bound, by %s a day. Adding the %s to the partition key caps it at "
        "about %s; a read then needs one query for each %s.",
        wording_key(arena, growth->fastest[0]), wording_size(arena, rate), daily ? "day" : "month",
        wording_size(arena, rate * (daily ? 1 : 31)), daily ? "day" : "month");
}

static void mention_ranges(struct report *report)
{
    const struct findings *findings = report->best;
    if (report->question->scans || report->question->shards == 1 || findings->order != ORDER_NONE ||
        is_uneven(findings, findings->ranged, MEASURE_REQUESTS))
        return;
    say(report,
        "If you read ranges of partition keys, key ranges balance well here too, and such a read "
        "would ask %.1f shards instead of %.0f. Add --scans for that table's command.",
        findings->ranged->shards_asked[READ_ACROSS_KEYS],
        findings->hashed->shards_asked[READ_ACROSS_KEYS]);
}

void advice_give(struct report *report)
{
    report->best = report->candidates;
    for (size_t i = 1; i < report->reading->study_count; i++) {
        if (badness(report, &report->candidates[i]) * CLEARLY_BETTER <
            badness(report, report->best))
            report->best = &report->candidates[i];
    }
    report->advice.scheme = scheme_for(report, report->best);
    name_choice(report);
    warn_of_lost_rows(report);
    warn_of_order(report);
    warn_of_skew(report);
    warn_of_growth(report);
    mention_ranges(report);
    report->advice.create_table = create_table_command(
        report->arena, report->question, &report->best->study->key, report->advice.scheme->model);
}
