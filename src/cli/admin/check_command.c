#include <stdio.h>

#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/text.h"

/* What a page's reply may count, besides its rows. */
static const struct fault_kind {
    const char *member;
    const char *words;
} fault_kinds[] = {
    {"stray", "rows are left over on a shard that does not own them"},
    {"malformed", "rows are damaged"},
    {"unindexed", "items lack an entry in an index, or have a wrong one"},
    {"orphaned", "index entries match no item"},
};

struct tally {
    unsigned long long rows;
    unsigned long long faults[COUNT_OF(fault_kinds)];
};

struct check {
    struct remote remote;
    struct progress progress;
    uint64_t rows_read;
    uint64_t rows_locked;
    uint64_t rows_expected;
    struct buffer result;
    const char **problems;
    size_t problem_count;
};

static enum status check_page(struct check *check, struct scope *scope, const char *table,
                              const struct json *shard, struct buffer *from, struct tally *tally)
{
    struct buffer request = {.arena = &scope->arena};
    const struct json *reply;
    json_open(&request, '{');
    json_put_text(&request, "table", table);
    json_put_unsigned(&request, "shard", number_at(shard, "id"));
    json_put_string(&request, "from", buffer_bytes(from));
    TRY(remote_call_in(&check->remote, scope, "CheckRows", &request, &reply));
    buffer_set(from, json_text(json_get(reply, "next")));
    tally->rows += number_at(reply, "rows");
    for (size_t i = 0; i < COUNT_OF(fault_kinds); i++)
        tally->faults[i] += number_at(reply, fault_kinds[i].member);
    check->rows_locked += number_at(reply, "locked");
    check->rows_read += number_at(reply, "rows");
    progress_update(&check->progress, check->rows_read,
                    (double)check->rows_read / (double)GREATEST(check->rows_expected, 1));
    return ST_OK;
}

static void note_problem(struct check *check, const char *table, const struct json *shard,
                         const char *what)
{
    struct arena *arena = &check->remote.scope.arena;
    *ARENA_PUSH(arena, check->problems, check->problem_count) =
        arena_printf(arena, "Table %s, shard %s: %s", table, text_at(shard, "name"), what);
}

static unsigned long long check_part(struct check *check, const char *table,
                                     const struct json *shard)
{
    struct arena *arena = &check->remote.scope.arena;
    struct buffer from = {.arena = arena};
    struct tally tally = {0};
    if (json_get(shard, "error")) {
        note_problem(check, table, shard, text_at(shard, "error"));
        return 0;
    }
    enum status status;
    do {
        struct scope scope = {0};
        status = check_page(check, &scope, table, shard, &from, &tally);
        /* A table may be deleted meanwhile. */
        if (status != ST_OK && status != ST_NOT_FOUND)
            note_problem(check, table, shard, scope.error);
        arena_free(&scope.arena);
    } while (status == ST_OK && from.size > 0);
    for (size_t i = 0; i < COUNT_OF(fault_kinds); i++) {
        if (tally.faults[i])
            note_problem(check, table, shard,
                         arena_printf(arena, "%llu %s", tally.faults[i], fault_kinds[i].words));
    }
    return tally.rows;
}

static void check_table(struct check *check, const struct json *table, const struct json *shards)
{
    struct buffer *out = &check->result, words = {.arena = out->arena};
    unsigned long long total = 0;
    json_write_name(out, table->name);
    json_open(out, '{');
    json_put_open(out, "rows_by_shard", '{');
    FOR_EACH_JSON(shard, shards) {
        unsigned long long rows = check_part(check, table->name.data, shard);
        json_put_unsigned(out, text_at(shard, "name"), rows);
        buffer_printf(&words, "%s%s %llu", words.size ? ", " : "", text_at(shard, "name"), rows);
        total += rows;
    }
    json_close(out, '}');
    json_put_unsigned(out, "rows", total);
    json_close(out, '}');
    if (!check->remote.json) {
        progress_clear(&check->progress);
        printf("%s: %s (%s)\n", table->name.data, text_counted(out->arena, total, "row"),
               buffer_text(&words));
    }
}

static void print_verdict(struct check *check, bool moving)
{
    struct buffer *out = &check->result;
    json_put_boolean(out, "ok", check->problem_count == 0);
    json_put_boolean(out, "moving", moving);
    json_put_unsigned(out, "rows_locked", check->rows_locked);
    json_put_open(out, "problems", '[');
    for (size_t i = 0; i < check->problem_count; i++)
        json_write_string(out, bytes_of(check->problems[i]));
    json_close(out, ']');
    if (check->remote.json) {
        remote_print_object(out);
        return;
    }
    for (size_t i = 0; i < check->problem_count; i++)
        puts(check->problems[i]);
    if (moving)
        puts("Rows were moving, so some may have been counted twice or not at all.");
    if (check->problem_count == 0)
        puts("No problems found.");
}

static enum status check_all(struct check *check)
{
    const struct json *status;
    TRY(remote_call(&check->remote, "Status", NULL, &status));
    const struct json *tables = json_get(status, "tables"), *shards = json_get(status, "shards");
    FOR_EACH_JSON(shard, shards) {
        check->rows_expected += number_at(shard, "rows");
        if (json_get(shard, "error") && json_count(tables) == 0)
            *ARENA_PUSH(&check->remote.scope.arena, check->problems, check->problem_count) =
                text_at(shard, "error");
    }
    check->result = remote_object(&check->remote);
    json_put_open(&check->result, "tables", '{');
    FOR_EACH_JSON(table, tables)
        check_table(check, table, shards);
    json_close(&check->result, '}');
    progress_clear(&check->progress);
    print_verdict(check, json_count(json_get(status, "moves")) > 0);
    if (check->problem_count > 0)
        return fail(&check->remote.scope, ST_DAMAGED, "the check found %s",
                    text_counted(&check->remote.scope.arena, check->problem_count, "problem"));
    return ST_OK;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct check check = {.progress = progress_start("Checking", "rows")};
    const struct command_option options[] = {REMOTE_OPTIONS(&check.remote), {0}};
    command_parse(command, options, argc, argv);
    return remote_finish(&check.remote, check_all(&check));
}

const struct command check_command = {
    .name = "check",
    .summary = "Read every row of every shard, and verify it",
    .details =
        "It verifies that each row is well formed and on the shard that owns it, that no move\n"
        "has left copies behind, and that each index matches its table. It changes nothing,\n"
        "and is safe while the cluster serves. It exits with 1 if it finds a problem, or\n"
        "cannot read a shard.\n",
    .run = run,
};
