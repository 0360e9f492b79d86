#include <stdio.h>

#include "base/size.h"
#include "cli/admin/moving.h"

static int widest_name(const struct json *list)
{
    size_t width = strlen("SHARD");
    FOR_EACH_JSON(entry, list)
        width = GREATEST(width, GREATEST(entry->name.size, strlen(text_at(entry, "name"))));
    return (int)width;
}

static bool any_estimated(const struct json *tables)
{
    FOR_EACH_JSON(table, tables) {
        if (!json_true(json_get(table, "exact")))
            return true;
    }
    return false;
}

static const char *rows_shown(struct arena *arena, const struct json *entry, bool estimated)
{
    return arena_printf(arena, "%s%llu", estimated ? "~" : "", number_at(entry, "rows"));
}

static void print_shards(struct arena *arena, const struct json *shards, bool estimated)
{
    int width = widest_name(shards);
    printf("%-*s  %-8s  %6s  %12s  %10s  %s\n", width, "SHARD", "STATE", "WEIGHT", "ROWS", "SIZE",
           "LOCATION");
    FOR_EACH_JSON(shard, shards) {
        printf("%-*s  %-8s  %6llu  %12s  %10s  %s%s\n", width, text_at(shard, "name"),
               json_get(shard, "error") ? "DOWN" : text_at(shard, "state"),
               number_at(shard, "weight"), rows_shown(arena, shard, estimated),
               size_text(arena, number_at(shard, "bytes")), text_at(shard, "location"),
               json_true(json_get(shard, "catalog")) ? " (catalog)" : "");
    }
    FOR_EACH_JSON(shard, shards) {
        if (json_get(shard, "error"))
            puts(text_at(shard, "error"));
    }
}

static void print_tables(struct arena *arena, const struct json *tables)
{
    int width = widest_name(tables);
    printf("%-*s  %-24s  %12s  %10s  %s\n", width, "TABLE", "SCHEME", "ROWS", "SIZE",
           "FULLEST/MEAN");
    FOR_EACH_JSON(table, tables) {
        printf(
            "%-*s  %-24s  %12s  %10s  ", width, table->name.data,
            json_get(table, "hash")
                ? arena_printf(arena, "%s %s", text_at(table, "hash"), text_at(table, "placement"))
                : arena_printf(arena, "range, %llu spans", number_at(table, "spans")),
            rows_shown(arena, table, !json_true(json_get(table, "exact"))),
            size_text(arena, number_at(table, "bytes")));
        if (json_get(table, "max_over_mean"))
            printf("%.2f\n", real_at(table, "max_over_mean"));
        else
            puts("-");
    }
    if (any_estimated(tables))
        puts("~ as last counted; `cleave check` counts now");
}

static enum status show(struct remote *remote)
{
    const struct json *status;
    TRY(remote_call(remote, "Status", NULL, &status));
    if (remote->json) {
        remote_print_tree(remote, status);
        return ST_OK;
    }
    print_shards(&remote->scope.arena, json_get(status, "shards"),
                 any_estimated(json_get(status, "tables")));
    putchar('\n');
    if (json_count(json_get(status, "tables")) > 0)
        print_tables(&remote->scope.arena, json_get(status, "tables"));
    else
        puts("There are no tables.");
    putchar('\n');
    moving_print_list(status);
    return ST_OK;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct remote remote = {0};
    const struct command_option options[] = {REMOTE_OPTIONS(&remote), {0}};
    command_parse(command, options, argc, argv);
    return remote_finish(&remote, show(&remote));
}

const struct command status_command = {
    .name = "status",
    .summary = "Show the shards, the tables, their balance and any moves",
    .details =
        "FULLEST/MEAN is the fullest shard's rows over the mean: 1.00 is even. Tables whose\n"
        "names start with # are Cleave's own: indexes, streams and transactions.\n",
    .run = run,
};
