#include "cli/bench/tally_report.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/json_write.h"

static const struct {
    const char *name;
    double percent;
} percentiles[] = {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"p99.9", 99.9}, {"max", 100}};

static double ratio(uint64_t amount, uint64_t per)
{
    return per ? (double)amount / (double)per : 0;
}

static double per_second(const struct tally *tally, uint64_t count)
{
    return ratio(count, tally->elapsed_ns) * 1e9;
}

static double percentile_ms(const struct tally *tally, size_t index)
{
    return (double)tally_percentile_ns(tally, percentiles[index].percent) / 1e6;
}

void tally_print_heading(void)
{
    printf("%-19s%11s%10s%10s", "workload", "operations", "ops/s", "items/s");
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        printf("%6s ms", percentiles[i].name);
    printf("%8s\n", "errors");
}

void tally_print_row(const struct tally *tally)
{
    printf("%-19s%11" PRIu64 "%10.0f%10.0f", tally->workload, tally->operations,
           per_second(tally, tally->operations), per_second(tally, tally->items));
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        printf(" %8.2f", percentile_ms(tally, i));
    printf(" %7" PRIu64 "\n", tally->errors);
    fflush(stdout);
}

static void put_timeline(struct buffer *out, const struct tally *tally)
{
    json_put_unsigned(out, "interval_ms", tally->interval_ms);
    json_put_open(out, "timeline", '[');
    for (size_t i = 0; i < tally->interval_count; i++) {
        json_open(out, '{');
        json_put_unsigned(out, "operations", tally->timeline[i].operations);
        json_put_real(out, "max_ms", (double)tally->timeline[i].longest_ns / 1e6);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void write_tally(struct buffer *out, const struct tally *tally)
{
    json_open(out, '{');
    json_put_text(out, "workload", tally->workload);
    json_put_unsigned(out, "operations", tally->operations);
    json_put_unsigned(out, "items", tally->items);
    json_put_unsigned(out, "errors", tally->errors);
    if (tally->first_error)
        json_put_text(out, "first_error", tally->first_error);
    json_put_real(out, "started_at", tally->started_at);
    json_put_real(out, "seconds", (double)tally->elapsed_ns / 1e9);
    json_put_real(out, "operations_per_second", per_second(tally, tally->operations));
    json_put_real(out, "items_per_second", per_second(tally, tally->items));
    json_put_real(out, "client_cpu_seconds", (double)tally->cpu_ns / 1e9);
    json_put_open(out, "latency_ms", '{');
    json_put_real(out, "mean", ratio(tally->total_ns, tally->operations) / 1e6);
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        json_put_real(out, percentiles[i].name, percentile_ms(tally, i));
    json_close(out, '}');
    if (tally->interval_ms)
        put_timeline(out, tally);
    json_close(out, '}');
}

void tally_print_json(struct arena *arena, struct tally *const *tallies, size_t count)
{
    uint64_t errors = 0;
    for (size_t i = 0; i < count; i++)
        errors += tallies[i]->errors;

    struct buffer out = {.arena = arena};
    json_open(&out, '{');
    json_put_boolean(&out, "ok", errors == 0);
    json_put_open(&out, "workloads", '[');
    for (size_t i = 0; i < count; i++)
        write_tally(&out, tallies[i]);
    json_close(&out, ']');
    json_close(&out, '}');
    puts(buffer_text(&out));
}
