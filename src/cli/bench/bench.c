/* bench.c - `cleave bench`: reads the options, sets up the table, and runs each workload. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/bench/driver.h"
#include "cli/bench/table_setup.h"
#include "cli/bench/tally_report.h"
#include "cli/command.h"

enum {
    DEFAULT_SECONDS = 10
};

struct options {
    const char *endpoints, *keys, *tags;
    bool no_setup, json;
    char **workloads;
    size_t workload_count;
};

struct benchmark {
    struct scope scope;
    struct options options;
    struct bench_plan plan;
    struct bench_tags tags;
    enum key_distribution keys; /* if the options name one */
    const struct bench_workload **workloads;
    size_t workload_count;
    const char **urls;
    struct bench_target target;
    struct client *client;
    struct tally **tallies;
    size_t tally_count;
};

static const char *describe_workloads(struct arena *arena, const char *details)
{
    struct buffer text = {.arena = arena};
    buffer_printf(&text, "Workloads, run in the order given (default: load get put increment "
                         "query):\n");
    for (const struct bench_workload *workload = bench_workloads; workload->name; workload++) {
        buffer_printf(&text, "  %-21s%s", workload->name, workload->summary);
        if (workload->keys != KEYS_UNIFORM)
            buffer_printf(&text, "; %s keys", key_distribution_names[workload->keys]);
        buffer_append_byte(&text, '\n');
    }
    buffer_printf(&text, "\n%s", details);
    return buffer_text(&text);
}

static void parse_options(const struct command *command, int argc, char **argv,
                          struct benchmark *benchmark)
{
    struct options *given = &benchmark->options;
    struct bench_plan *plan = &benchmark->plan;
    struct dataset *dataset = &plan->dataset;
    const struct command_option options[] = {
        {"endpoint", "URL,...",
         "servers (default $CLEAVE_ENDPOINT, or " CLIENT_DEFAULT_ENDPOINT ")",
         .text = &given->endpoints},
        {"table", "NAME", "the table to write to (default cleave-bench)", .text = &plan->table},
        {"tags", "KEY=VALUE,...", "the table's tags", .text = &given->tags},
        {"indexes", NULL, "give it two global indexes", .flag = &plan->indexes},
        {"stream", NULL, "give it a stream of new images", .flag = &plan->stream},
        {"items", "N", "items in the table (default 200000)", .number = &dataset->items, .min = 1,
         .max = DATASET_ITEMS_MAX},
        {"item-size", "BYTES", "size of each (default 300)", .size = &dataset->item_bytes,
         .min = DATASET_ITEM_BYTES_MIN, .max = DATASET_ITEM_BYTES_MAX},
        {"partition-items", "N", "items that share a partition key (default 100)",
         .number = &dataset->partition_items, .min = 1, .max = DATASET_ITEMS_MAX},
        {"rows", "N", "items in a page or a batch (default 100)", .number = &plan->rows, .min = 1,
         .max = 100000},
        {"segments", "N", "parts of a scan (default: one for each connection)",
         .number = &plan->segments, .min = 1, .max = 1000000},
        {"keys", "KIND", "uniform (the default), zipf, sequential or latest", .text = &given->keys},
        {"consistent", NULL, "ask for strongly consistent reads", .flag = &plan->consistent},
        {"connections", "N", "requests in flight (default 64)", .number = &plan->connections,
         .min = 1, .max = 10000},
        {"duration", "SECONDS", "length of each workload (default 10)", .number = &plan->seconds,
         .min = 1, .max = 1000000},
        {"operations", "N", "end each workload after this many instead",
         .number = &plan->operations, .min = 1, .max = UINT32_MAX},
        {"rate", "N", "operations a second (default: as fast as answers come)",
         .number = &plan->rate, .min = 1, .max = 100000000},
        {"timeout", "SECONDS", "give up when an operation takes this long (default 30)",
         .number = &plan->timeout_seconds, .min = 1, .max = 86400},
        {"seed", "N", "repeat the same choice of keys (default: the time)", .number = &plan->seed,
         .max = UINT64_MAX},
        {"no-setup", NULL, "neither create the table nor look at it", .flag = &given->no_setup},
        {"json", NULL, "print JSON", .flag = &given->json},
        {"timeline", "MS", "add to it the operations and worst latency of each interval",
         .number = &plan->interval_ms, .min = 10, .max = 3600000},
        {0},
    };
    struct command described = *command;
    described.details = describe_workloads(&benchmark->scope.arena, command->details);
    int first = command_parse(&described, options, argc, argv);

    static char *usual[] = {"load", "get", "put", "increment", "query"};
    given->workloads = first < argc ? argv + first : usual;
    given->workload_count = first < argc ? (size_t)(argc - first) : COUNT_OF(usual);
    if (!plan->seconds && !plan->operations)
        plan->seconds = DEFAULT_SECONDS;
}

static enum status choose_workloads(struct scope *scope, struct benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->options.workload_count; i++) {
        const char *name = benchmark->options.workloads[i];
        const struct bench_workload *workload = bench_workload_find(name);
        if (!workload)
            return fail(scope, ST_INVALID, "unknown workload '%s'", name);
        if (workload->accept && workload->accept(scope, &benchmark->plan) != ST_OK)
            return fail(scope, ST_INVALID, "%s %s", name, scope->error);
        *ARENA_PUSH(&scope->arena, benchmark->workloads, benchmark->workload_count) = workload;
    }
    return ST_OK;
}

static enum status choose_keys(struct scope *scope, const char *name, enum key_distribution *out)
{
    for (*out = 0; *out < KEY_DISTRIBUTIONS; ++*out) {
        if (strcmp(name, key_distribution_names[*out]) == 0)
            return ST_OK;
    }
    return fail(scope, ST_INVALID, "--keys takes uniform, zipf, sequential or latest, not '%s'",
                name);
}

static enum status split_endpoints(struct scope *scope, struct benchmark *benchmark)
{
    char *rest =
        arena_printf(&scope->arena, "%s", client_endpoint_text(benchmark->options.endpoints));
    while (rest) {
        struct endpoint endpoint;
        TRY(client_parse_endpoint(scope, strsep(&rest, ","), &endpoint));
        *ARENA_PUSH(&scope->arena, benchmark->urls, benchmark->target.origin_count) = endpoint.url;
    }
    return ST_OK;
}

static enum status check_usage(struct scope *scope, struct benchmark *benchmark)
{
    const struct options *options = &benchmark->options;
    if (benchmark->plan.interval_ms && !options->json)
        return fail(scope, ST_INVALID, "--timeline needs --json");
    if (options->tags && options->no_setup)
        return fail(scope, ST_INVALID, "--tags has no effect with --no-setup");
    if (options->tags)
        TRY(bench_parse_tags(scope, options->tags, &benchmark->tags));
    if (options->keys)
        TRY(choose_keys(scope, options->keys, &benchmark->keys));
    TRY(split_endpoints(scope, benchmark));
    return choose_workloads(scope, benchmark);
}

static enum status open_target(struct scope *scope, struct benchmark *benchmark)
{
    struct credentials credentials = client_credentials();
    struct bench_target *target = &benchmark->target;
    target->signer = request_signer_new(&scope->arena, credentials);
    target->origins = ARENA_NEW(&scope->arena, struct http_origin, target->origin_count);
    for (size_t i = 0; i < target->origin_count; i++)
        TRY(http_origin_open(scope, benchmark->urls[i], credentials.ca_bundle,
                             &target->origins[i]));
    benchmark->client = client_open(scope, benchmark->urls[0]);
    if (!benchmark->client)
        return ST_UNAVAILABLE;
    client_set_timeout(benchmark->client, (long)benchmark->plan.timeout_seconds * 1000);
    return ST_OK;
}

static struct bench_ending measure(struct benchmark *benchmark,
                                   const struct bench_workload *workload, struct tally *tally)
{
    const struct bench_plan *plan = &benchmark->plan;
    struct random seeds = {plan->seed + benchmark->tally_count};
    struct bench_run run = {.plan = plan, .readable = plan->dataset.items};
    run.keys.distribution = benchmark->options.keys ? benchmark->keys : workload->keys;
    run.keys.random.state = random_next(&seeds);
    run.random.state = random_next(&seeds);

    struct scope scope = {0};
    struct bench_ending ending = {0};
    enum status status =
        workload->before ? workload->before(&scope, benchmark->client, &run) : ST_OK;
    if (status == ST_OK) {
        ending = bench_drive(&scope.arena, &benchmark->target, workload, &run, tally);
        if (ending.interrupted && workload->once_through)
            status = fail(&scope, ST_UNAVAILABLE, "interrupted before the end of the table");
        else if (workload->after && !tally->errors)
            status = workload->after(&scope, benchmark->client, &run, tally);
    }
    if (status != ST_OK)
        tally_error(tally, scope.error);
    ending.wrong_items |= status == ST_DAMAGED;
    arena_free(&scope.arena);
    return ending;
}

static void warn_if_saturated(const struct tally *tally)
{
    if (tally->elapsed_ns > 500000000 && tally->cpu_ns > tally->elapsed_ns / 100 * 95)
        fprintf(stderr, "cleave: %s kept this process busy, so the server may be faster\n",
                tally->workload);
}

static enum status run_workload(struct scope *scope, struct benchmark *benchmark,
                                const struct bench_workload *workload, bool *interrupted)
{
    struct tally *tally = tally_new(&scope->arena, workload->name, benchmark->plan.interval_ms);
    *ARENA_PUSH(&scope->arena, benchmark->tallies, benchmark->tally_count) = tally;
    struct bench_ending ending = measure(benchmark, workload, tally);
    *interrupted = ending.interrupted;
    if (!benchmark->options.json) {
        if (benchmark->tally_count == 1)
            tally_print_heading();
        tally_print_row(tally);
        warn_if_saturated(tally);
    }
    if (!tally->errors)
        return ST_OK;
    bool loaded_here = benchmark->tallies[0]->workload == bench_workload_find("load")->name;
    return fail(scope, ST_UNAVAILABLE, "%s had %" PRIu64 " %s: %s%s", workload->name, tally->errors,
                tally->errors == 1 ? "error" : "errors, the first", tally->first_error,
                ending.wrong_items && !loaded_here
                    ? " (did `load` run with the same --items, --item-size and --partition-items?)"
                    : "");
}

static bool starts_without_items(const struct benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->workload_count; i++) {
        if (benchmark->workloads[i]->usual == &bench_load)
            return false;
        if (!benchmark->workloads[i]->needs_no_items)
            return true;
    }
    return false;
}

static enum status run_workloads(struct scope *scope, struct benchmark *benchmark)
{
    bool created = false, interrupted = false;
    TRY(open_target(scope, benchmark));
    if (!benchmark->options.no_setup)
        TRY(bench_set_up_table(scope, benchmark->client, &benchmark->plan, benchmark->tags,
                               &created));
    if (created && starts_without_items(benchmark))
        TRY(run_workload(scope, benchmark, bench_workload_find("load"), &interrupted));
    for (size_t i = 0; i < benchmark->workload_count && !interrupted; i++)
        TRY(run_workload(scope, benchmark, benchmark->workloads[i], &interrupted));
    return ST_OK;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct benchmark benchmark = {
        .plan = {.table = "cleave-bench",
                 .dataset = {.items = 200000, .partition_items = 100, .item_bytes = 300},
                 .rows = 100,
                 .connections = 64,
                 .timeout_seconds = 30,
                 .seed = tally_now_ns()},
    };
    struct scope *scope = &benchmark.scope;
    parse_options(command, argc, argv, &benchmark);
    dataset_prepare(&scope->arena, &benchmark.plan.dataset);

    enum exit_status status = EXIT_DONE;
    if (check_usage(scope, &benchmark) != ST_OK)
        status = command_misused(command, "%s", scope->error);
    else if (run_workloads(scope, &benchmark) != ST_OK)
        status = command_failed("%s", scope->error);
    if (benchmark.options.json && benchmark.tally_count)
        tally_print_json(&scope->arena, benchmark.tallies, benchmark.tally_count);
    arena_free(&scope->arena);
    return status;
}

const struct command bench_command = {
    .name = "bench",
    .summary = "Measure the throughput and latency of any DynamoDB endpoint",
    .arguments = "[WORKLOAD...]",
    .details =
        "A missing table is created and loaded, and stays afterwards. Its items are overwritten,\n"
        "so never name one that holds real data. Give the same --items, --item-size and\n"
        "--partition-items to every run on one table.\n\n"
        "Every answer is checked, and nothing is retried. An error, a wrong or missing item, or a\n"
        "short page fails the run. With --rate, latency counts from when an operation was due.\n"
        "Ctrl-C ends the run early, with a report. Requests are signed with the usual AWS_*\n"
        "variables, and https trusts AWS_CA_BUNDLE if it is set.\n\n"
        "Examples:\n"
        "  cleave bench\n"
        "  cleave bench get put --keys zipf --connections 16 --duration 30\n"
        "  cleave bench ycsb-a --rate 5000 --json\n"
        "  cleave bench range --table ordered --tags cleave:partitioning=range "
        "--partition-items 1\n",
    .run = run,
};
