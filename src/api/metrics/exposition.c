#include "api/metrics/exposition.h"

/* A counter that is one member of a struct. */
struct column {
    const char *name;
    const char *help;
    size_t offset;
    double unit;
};

static const struct column operation_columns[] = {
    {"rows_read_total", "Rows that shards returned for requests.",
     offsetof(struct tally, rows_read), 1},
    {"shards_asked_total", "Shards asked by requests: over requests, it is the fan-out.",
     offsetof(struct tally, shards_asked), 1},
};

static const struct column table_columns[] = {
    {"table_requests_total", "Requests that used the table.", offsetof(struct tally, requests), 1},
    {"table_faults_total", "Those that ended in a fault, and not the client's mistake.",
     offsetof(struct tally, faults), 1},
    {"table_request_seconds_total", "The time that they took.", offsetof(struct tally, duration_us),
     SECOND_US},
    {"table_rows_read_total", "Rows that shards returned for them.",
     offsetof(struct tally, rows_read), 1},
    {"table_shards_asked_total", "Shards that they asked.", offsetof(struct tally, shards_asked),
     1},
};

static const struct column shard_columns[] = {
    {"shard_rows_read_total", "Rows read from the shard, by requests and jobs.",
     offsetof(struct call_counts, rows_read), 1},
    {"shard_rows_written_total", "Rows put or deleted on the shard, apart from moves.",
     offsetof(struct call_counts, rows_written), 1},
    {"shard_rows_moved_total", "Rows that moves copied to the shard or deleted from it.",
     offsetof(struct call_counts, rows_moved), 1},
    {"shard_conflicts_total", "Commits refused because a row had changed.",
     offsetof(struct call_counts, conflicts), 1},
    {"shard_stale_maps_total", "Calls refused because the table's map had changed.",
     offsetof(struct call_counts, stale_maps), 1},
    {"shard_failures_total", "Calls that the shard could not answer.",
     offsetof(struct call_counts, failures), 1},
};

static void put_family(struct buffer *out, const char *name, const char *type, const char *help)
{
    buffer_printf(out, "# HELP cleave_%s %s\n# TYPE cleave_%s %s\n", name, help, name, type);
}

void exposition_family(struct buffer *out, const char *name, const char *help)
{
    const char *last_word = strrchr(name, '_');
    put_family(out, name, last_word && !strcmp(last_word, "_total") ? "counter" : "gauge", help);
}

void exposition_sample(struct buffer *out, const char *name, const char *labels, double value)
{
    buffer_printf(out, *labels ? "cleave_%s{%s} %.15g\n" : "cleave_%s%s %.15g\n", name, labels,
                  value);
}

void exposition_single(struct buffer *out, const char *name, const char *help, double value)
{
    exposition_family(out, name, help);
    exposition_sample(out, name, "", value);
}

static void put_cell(struct buffer *out, const struct column *column, const char *labels,
                     const void *row)
{
    uint64_t value = *(const uint64_t *)((const char *)row + column->offset);
    exposition_sample(out, column->name, labels, (double)value / column->unit);
}

static void put_durations(struct buffer *out, const struct operation_series *series,
                          const char *labels)
{
    uint64_t count = 0;
    for (size_t i = 0; i <= DURATION_BOUND_COUNT; i++) {
        count += series->durations[i];
        const char *bound =
            i < DURATION_BOUND_COUNT
                ? arena_printf(out->arena, "%g", (double)duration_bounds_us[i] / SECOND_US)
                : "+Inf";
        exposition_sample(out, "request_duration_seconds_bucket",
                          arena_printf(out->arena, "%s,le=\"%s\"", labels, bound), (double)count);
    }
    exposition_sample(out, "request_duration_seconds_sum", labels,
                      (double)series->tally.duration_us / SECOND_US);
    exposition_sample(out, "request_duration_seconds_count", labels, (double)count);
}

static void put_operations(struct buffer *out, const struct series_set *set)
{
    const char **labels = ARENA_NEW(out->arena, const char *, set->operation_count);
    exposition_family(out, "requests_total", "Requests, by how they ended.");
    for (size_t i = 0; i < set->operation_count; i++) {
        const struct operation_series *series = &set->operations[i];
        labels[i] = arena_printf(out->arena, "operation=\"%s\"", series->operation);
        for (enum status status = ST_OK; status < (enum status)STATUS_COUNT; status++) {
            if (series->outcomes[status] > 0)
                exposition_sample(out, "requests_total",
                                  arena_printf(out->arena, "%s,outcome=\"%s\"", labels[i],
                                               metrics_outcome_name(status)),
                                  (double)series->outcomes[status]);
        }
    }
    put_family(out, "request_duration_seconds", "histogram",
               "From a request's last byte until its response is ready.");
    for (size_t i = 0; i < set->operation_count; i++)
        put_durations(out, &set->operations[i], labels[i]);
    for (size_t c = 0; c < COUNT_OF(operation_columns); c++) {
        exposition_family(out, operation_columns[c].name, operation_columns[c].help);
        for (size_t i = 0; i < set->operation_count; i++)
            put_cell(out, &operation_columns[c], labels[i], &set->operations[i].tally);
    }
}

static void put_tables(struct buffer *out, const struct series_set *set, const struct grant *grant)
{
    const char **labels = ARENA_NEW(out->arena, const char *, set->table_count);
    for (size_t i = 0; i < set->table_count; i++) {
        const struct table_series *series = set->tables[i];
        if (grant_covers(grant, series->table))
            labels[i] = arena_printf(out->arena, "table=\"%.*s\",operation=\"%s\"",
                                     BYTES_ARG(series->table), series->operation);
    }
    for (size_t c = 0; c < COUNT_OF(table_columns); c++) {
        exposition_family(out, table_columns[c].name, table_columns[c].help);
        for (size_t i = 0; i < set->table_count; i++) {
            if (labels[i])
                put_cell(out, &table_columns[c], labels[i], &set->tables[i]->tally);
        }
    }
}

static void put_shards(struct buffer *out, const struct series_set *set)
{
    static const char *const kinds[] = {[SHARD_GET] = "get",
                                        [SHARD_SCAN] = "scan",
                                        [SHARD_COMMIT] = "commit",
                                        [SHARD_FENCE] = "fence",
                                        [SHARD_DROP] = "drop"};
    const char **labels = ARENA_NEW(out->arena, const char *, set->shard_count);
    exposition_family(out, "shard_calls_total", "Calls to the shard, by requests and jobs.");
    for (size_t i = 0; i < set->shard_count; i++) {
        labels[i] = arena_printf(out->arena, "shard=\"%s\"", set->shards[i].shard);
        for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
            exposition_sample(out, "shard_calls_total",
                              arena_printf(out->arena, "%s,kind=\"%s\"", labels[i], kinds[kind]),
                              (double)set->shards[i].counts.calls[kind]);
    }
    exposition_family(out, "shard_calls_in_flight", "Calls that the shard has yet to answer.");
    for (size_t i = 0; i < set->shard_count; i++)
        exposition_sample(out, "shard_calls_in_flight", labels[i],
                          (double)set->shards[i].calls_in_flight);
    for (size_t c = 0; c < COUNT_OF(shard_columns); c++) {
        exposition_family(out, shard_columns[c].name, shard_columns[c].help);
        for (size_t i = 0; i < set->shard_count; i++)
            put_cell(out, &shard_columns[c], labels[i], &set->shards[i].counts);
    }
}

void exposition_series(struct buffer *out, const struct series_set *set, const struct grant *grant)
{
    put_operations(out, set);
    put_tables(out, set, grant);
    put_shards(out, set);
    exposition_single(out, "tasks", "Requests and jobs that are running.", (double)set->task_count);
}
