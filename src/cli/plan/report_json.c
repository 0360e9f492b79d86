/* report_json.c - the report, for programs. docs/plan.md lists its fields. */
#include "cli/plan/report.h"

#include <math.h>

#include "base/json_write.h"
#include "cli/plan/key_text.h"

static const char *const measure_names[MEASURE_COUNT] = {"keys", "items", "rows", "bytes",
                                                         "requests"};

static void put_key(struct buffer *out, const struct key_total *key)
{
    json_put_string(out, "key", key_text_join(out->arena, key_total_bytes(key), ","));
    for (int i = MEASURE_ROWS; i < MEASURE_COUNT; i++)
        json_put_real(out, measure_names[i], key->load.of[i]);
}

static void put_columns(struct buffer *out, const char *name, const struct key_attribute *columns,
                        size_t count)
{
    json_put_open(out, name, '[');
    for (size_t i = 0; i < count; i++) {
        json_open(out, '{');
        json_put_string(out, "name", columns[i].name);
        json_put_text(out, "type", value_type_name(columns[i].type));
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_collisions(struct buffer *out, const char *name, struct collisions collisions)
{
    json_put_open(out, name, '{');
    json_put_real(out, "at_32_bits", collisions.at_32_bits);
    json_put_real(out, "at_64_bits", collisions.at_64_bits);
    json_close(out, '}');
}

static void put_balance(struct buffer *out, const struct findings *findings,
                        const struct outcome *outcome)
{
    json_put_open(out, "balance", '{');
    for (int i = 0; i < MEASURE_COUNT; i++) {
        json_put_open(out, measure_names[i], '{');
        json_put_real(out, "max_over_mean", outcome->balance[i].max_over_mean);
        json_put_real(out, "spread", outcome->balance[i].spread);
        json_put_real(out, "chance_max_over_mean", findings->chance[i].max_over_mean);
        json_put_real(out, "chance_spread", findings->chance[i].spread);
        json_put_boolean(out, "estimated", findings_estimated(findings, outcome, i));
        json_put_open(out, "by_shard", '{');
        for (uint32_t shard = 0; shard < outcome->model->before.shards; shard++)
            json_put_real(out, arena_printf(out->arena, "s%u", shard + 1),
                          outcome->model->shards[shard].of[i]);
        json_close(out, '}');
        json_close(out, '}');
    }
    json_close(out, '}');
}

static void put_reads(struct buffer *out, const struct outcome *outcome)
{
    static const char *const names[READ_KINDS] = {"point", "within_key", "across_keys", "top_k"};
    json_put_open(out, "reads", '{');
    for (int i = 0; i < READ_KINDS; i++) {
        json_put_open(out, names[i], '{');
        json_put_real(out, "shards", outcome->shards_asked[i]);
        json_put_real(out, "slow_share", traffic_slow_share(outcome->shards_asked[i]));
        json_close(out, '}');
    }
    json_close(out, '}');
}

static void put_salts(struct buffer *out, const struct outcome *outcome)
{
    static const char *const names[SALT_KINDS] = {"random", "calculated", "server"};
    json_put_open(out, "salts", '{');
    for (int i = 0; i < SALT_KINDS; i++) {
        const struct salt_effect *salt = &outcome->salts[i];
        if (!salt->possible)
            continue;
        json_put_open(out, names[i], '{');
        json_put_real(out, "max_over_mean", salt->max_over_mean);
        json_put_unsigned(out, "point_requests", salt->point_requests);
        json_put_unsigned(out, "point_shards", salt->point_shards);
        json_put_unsigned(out, "query_requests", salt->query_requests);
        json_put_unsigned(out, "query_shards", salt->query_shards);
        json_close(out, '}');
    }
    json_close(out, '}');
}

static void write_scheme(struct buffer *out, const struct findings *findings,
                         const struct outcome *outcome)
{
    json_open(out, '{');
    json_put_text(out, "name", outcome->model->name);
    json_put_text(out, "description", outcome->model->description);
    json_put_boolean(out, "estimated", outcome->estimated);
    json_put_real(out, "max_over_mean", outcome->balance[MEASURE_ROWS].max_over_mean);
    json_put_real(out, "moved", outcome->moved);
    json_put_unsigned(out, "shards_relieved", outcome->relieved);
    json_put_real(out, "grown_max_over_mean", outcome->grown.max_over_mean);
    json_put_real(out, "new_writes_share", outcome->new_writes);
    put_balance(out, findings, outcome);
    put_reads(out, outcome);
    put_salts(out, outcome);
    if (!isnan(outcome->collisions.at_32_bits))
        put_collisions(out, "collisions", outcome->collisions);
    json_close(out, '}');
}

static void put_growth(struct buffer *out, const struct growth *growth)
{
    static const char *const names[BUCKET_KINDS] = {"by_month", "by_day"};
    json_put_open(out, "growth", '{');
    json_put_real(out, "days", growth->days);
    json_put_real(out, "unbounded_keys", growth->keys);
    json_put_open(out, "fastest", '[');
    for (size_t i = 0; i < growth->fastest_count; i++) {
        json_open(out, '{');
        put_key(out, growth->fastest[i]);
        json_put_real(out, "bytes_per_day", growth_bytes_per_day(growth->fastest[i]));
        json_close(out, '}');
    }
    json_close(out, ']');
    for (int i = 0; i < BUCKET_KINDS && growth->fastest_count > 0; i++) {
        json_put_open(out, names[i], '{');
        json_put_real(out, "largest_rows", growth->buckets[i].largest_rows);
        json_put_real(out, "largest_bytes", growth->buckets[i].largest_bytes);
        json_put_real(out, "max_over_mean", growth->buckets[i].max_over_mean);
        json_close(out, '}');
    }
    json_close(out, '}');
}

static void put_estimated(struct buffer *out, const struct findings *findings)
{
    bool spilled = findings->study->keys.spilled, sampled = study_is_sampled(findings->study);
    const struct {
        const char *name;
        bool estimated;
    } fields[] = {
        {"distinct_keys", spilled},    {"distinct_items", findings_items_estimated(findings)},
        {"hot_keys", spilled},         {"collisions", spilled},
        {"new_writes_share", sampled}, {"reads", sampled},
        {"salts", sampled || spilled}, {"growth", sampled || spilled},
    };
    json_put_open(out, "estimated", '[');
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (fields[i].estimated)
            json_write_string(out, bytes_of(fields[i].name));
    }
    json_close(out, ']');
}

static void put_findings(struct buffer *out, const struct findings *findings)
{
    const struct study *study = findings->study;
    const struct key_schema *key = &study->key;
    put_columns(out, "key", key->attributes, key->partition_count);
    put_columns(out, "sort", key->attributes + key->partition_count,
                key->count - key->partition_count);
    json_put_real(out, "rows", study->total.of[MEASURE_ROWS]);
    json_put_unsigned(out, "skipped_rows", study->skipped);
    json_put_real(out, "distinct_keys", study->total.of[MEASURE_KEYS]);
    json_put_real(out, "distinct_items", study->total.of[MEASURE_ITEMS]);
    json_put_real(out, "bytes", study->total.of[MEASURE_BYTES]);
    json_put_real(out, "requests", study->total.of[MEASURE_REQUESTS]);
    json_put_boolean(out, "sequential", findings->order != ORDER_NONE);
    put_estimated(out, findings);
    json_put_open(out, "hot_keys", '[');
    for (size_t i = 0; i < findings->hot_key_count; i++) {
        json_open(out, '{');
        put_key(out, findings->hot_keys[i].total);
        json_put_real(out, "share", findings->hot_keys[i].share);
        json_put_boolean(out, "salted", i < findings->salted_count);
        json_close(out, '}');
    }
    json_close(out, ']');
    if (findings->growth.known)
        put_growth(out, &findings->growth);
    put_collisions(out, "expected_collisions", findings->expected_collisions);
    json_put_open(out, "schemes", '[');
    for (size_t i = 0; i < study->model_count; i++)
        write_scheme(out, findings, &findings->outcomes[i]);
    json_close(out, ']');
}

void report_write_json(const struct report *report, struct buffer *out)
{
    struct buffer advice = {.arena = report->arena};
    for (size_t i = 0; i < report->advice.paragraph_count; i++)
        buffer_printf(&advice, "%s%s", i ? " " : "", report->advice.paragraphs[i]);
    json_open(out, '{');
    json_put_unsigned(out, "shards", report->question->shards);
    json_put_unsigned(out, "grow", report->question->grow);
    json_put_string(out, "recommendation", buffer_bytes(&advice));
    json_put_text(out, "recommended_scheme", report->advice.scheme->model->name);
    json_put_text(out, "create_table", report->advice.create_table);
    if (report->reading->time_column.size > 0)
        json_put_string(out, "time_column", report->reading->time_column);
    put_findings(out, report->best);
    if (report->reading->study_count > 1) {
        json_put_open(out, "candidates", '[');
        for (size_t i = 0; i < report->reading->study_count; i++) {
            json_open(out, '{');
            put_findings(out, &report->candidates[i]);
            json_close(out, '}');
        }
        json_close(out, ']');
    }
    json_close(out, '}');
}
