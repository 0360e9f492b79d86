/* command.c - `cleave plan`: what each scheme would do with a sample of rows. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/size.h"
#include "cli/output.h"
#include "cli/plan/presets.h"
#include "cli/plan/report.h"
#include "cli/rows/files.h"
#include "cli/rows/key_columns.h"

static enum status write_html(struct scope *scope, const struct report *report, const char *path)
{
    struct page page = html_page(&scope->arena, "Cleave plan");
    report_write(report, &page);
    return output_replace_file(scope, path, buffer_bytes(&page.out));
}

static enum status answer(struct scope *scope, const struct question *question, bool json,
                          const char *html)
{
    struct arena *arena = &scope->arena;
    struct reading reading;
    struct files files;
    TRY(files_open(scope, &question->input, &files));
    if (html && files_include(&files, html))
        return fail(scope, ST_INVALID, "--html would overwrite a file that is being read");
    TRY(reading_take(scope, question, files, &reading));
    struct report report = {arena, question, &reading,
                            .candidates = ARENA_NEW(arena, struct findings, reading.study_count)};
    for (size_t i = 0; i < reading.study_count; i++)
        report.candidates[i] = findings_make(arena, question, &reading.studies[i]);
    advice_give(&report);

    struct page page = terminal_page(arena, isatty(STDOUT_FILENO) && !getenv("NO_COLOR"));
    if (json)
        report_write_json(&report, &page.out);
    else
        report_write(&report, &page);
    printf("%s%s", buffer_text(&page.out), json ? "\n" : "");
    return html ? write_html(scope, &report, html) : ST_OK;
}

static enum status complete(struct scope *scope, struct question *question, const char *hash,
                            const struct command_list *likes)
{
    const char *fault = rows_options_fault(&question->input);
    if (fault)
        return fail(scope, ST_INVALID, "%s", fault);
    if (question->keys.count == 0)
        return fail(scope, ST_INVALID, "name the partition key's column with --key");
    if (!(question->function = cleave_hash_find(bytes_of(hash))))
        return fail(scope, ST_INVALID,
                    "--hash takes a function that `cleave hash --help` lists, not '%s'", hash);
    for (size_t i = 0; i < likes->count; i++)
        TRY(presets_read(scope, likes->values[i], &question->presets));
    question->input.wanted = key_columns_first(question->keys.values[0]);
    if (question->grow == 0)
        question->grow = LEAST(question->shards + 1, CLEAVE_SHARDS_MAX);
    if (question->suffixes == 0)
        question->suffixes = 4 * question->shards;
    return ST_OK;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct question question = {.shards = 4,
                                .partitions = QUESTION_PARTITIONS,
                                .tokens = QUESTION_TOKENS,
                                .bucket = "items",
                                .table = "my-table",
                                .memory = 640 * MIB};
    struct command_list likes = {0};
    const char *hash = cleave_xxh3.name, *html = NULL;
    bool json = false;
    const struct command_option options[] = {
        {"key", "COLUMN[,...]", "the partition key; repeat it to compare several",
         .list = &question.keys},
        {"sort", "COLUMN[,...]", "the sort key", .text = &question.sort},
        {"requests", "COLUMN", "each row's request count (default: 1)", .text = &question.requests},
        {"size", "COLUMN", "each row's size in bytes (default: as in the file)",
         .text = &question.size},
        {"time", "COLUMN", "when each row was written: a date, a serial day or a Unix time",
         .text = &question.time},
        {"shards", "N", "how many shards there are (default 4)", .number = &question.shards,
         .min = 1, .max = CLEAVE_SHARDS_MAX},
        {"grow", "M", "how many there are after a resize (default N + 1)", .number = &question.grow,
         .min = 1, .max = CLEAVE_SHARDS_MAX},
        {"like", "STORE[,...]", "also place the rows as these stores would", .list = &likes},
        {"scans", NULL, "you read ranges of partition keys: recommend a table for that",
         .flag = &question.scans},
        {"hash", "FUNCTION", "the hash of Cleave's schemes (default xxh3)", .text = &hash},
        {"partitions", "N", "fixed partitions (default 4096)", .number = &question.partitions,
         .min = 1, .max = 65536},
        {"tokens", "N", "a shard's tokens on a ring (default 16)", .number = &question.tokens,
         .min = 1, .max = CLEAVE_TOKENS_MAX},
        {"suffixes", "N", "suffixes for a salted key (default 4 a shard)",
         .number = &question.suffixes, .min = 2, .max = 4 * CLEAVE_SHARDS_MAX},
        {"bucket", "NAME", "the bucket, for riak (default items)", .text = &question.bucket},
        {"table", "NAME", "the table's name, in the create-table command", .text = &question.table},
        FILES_OPTIONS(question.input),
        {"memory", "SIZE", "past this, some figures are estimated (default 640M)",
         .size = &question.memory, .min = 8 * MIB, .max = 32 * GIB},
        {"json", NULL, "print JSON", .flag = &json},
        {"html", "FILE", "also write a page with charts", .text = &html},
        {0},
    };
    int first = command_parse(command, options, argc, argv);
    if (argc - first > 1 || (first == argc && isatty(STDIN_FILENO)))
        return command_misused(command, "name one file or folder, or - for standard input");
    question.input.path = first < argc ? argv[first] : "-";

    struct scope scope = {0};
    enum exit_status status = EXIT_DONE;
    if (complete(&scope, &question, hash, &likes) != ST_OK)
        status = command_misused(command, "%s", scope.error);
    else if (answer(&scope, &question, json, html) != ST_OK)
        status = command_failed("%s", scope.error);
    arena_free(&scope.arena);
    return status;
}

const struct command plan_command = {
    "plan",
    "Show what each partitioning scheme would do with a sample of your rows",
    "FILE",
    "FILE is CSV, TSV, JSON Lines or a DynamoDB export (a file or its folder), plain or gzipped.\n"
    "No server is needed. A key's column may end in :S, :N or :B to give its type.\n"
    "Stores: cassandra, mongodb, riak, couchbase, voldemort, dynamo, hbase, or all.\n"
    "\n"
    "Examples:\n"
    "  cleave plan orders.csv --key customer --sort placed_at --shards 8\n"
    "  cleave plan orders.csv --key customer --key country,city --like cassandra --html "
    "plan.html\n",
    run,
};
