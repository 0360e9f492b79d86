#include "cli/admin/moving.h"

static bool fulfilled(const struct moving *moving, const struct json *reply,
                      const struct json *list)
{
    static const char *const members[] = {"partitioning", "hash", "placement"};
    const struct json *table = json_get(json_get(list, "tables"), moving->table);
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (strcmp(text_at(table, members[i]), text_at(reply, members[i])) != 0)
            return false;
    }
    return true;
}

/* Under an unrelated scheme, a row stays only by chance. */
static uint64_t estimate(const struct moving *moving, const struct json *status)
{
    uint64_t rows = number_at(json_get(json_get(status, "tables"), moving->table), "rows");
    return rows - rows / GREATEST(json_count(json_get(status, "shards")), 1);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct moving moving = {.fulfilled = fulfilled, .estimate = estimate};
    const char *by = "", *hash = "", *placement = "";
    const struct command_option options[] = {
        {"by", "SCHEME", "hash or range", .text = &by},
        {"hash", "FUNCTION", "one that `cleave hash --help` lists", .text = &hash},
        {"placement", "PLACEMENT", "fixed:PARTITIONS, ring:TOKENS or random-ring:TOKENS",
         .text = &placement},
        MOVING_OPTIONS(&moving),
        {0},
    };
    int first = command_parse(command, options, argc, argv);
    if (argc - first != 1)
        return command_misused(command, "name one table");
    if (!*by && !*hash && !*placement)
        return command_misused(command, "give --by, --hash or --placement");
    moving.table = argv[first];
    struct buffer request = remote_object(&moving.remote);
    json_put_text(&request, "table", moving.table);
    json_put_text(&request, "by", by);
    json_put_text(&request, "hash", hash);
    json_put_text(&request, "placement", placement);
    return moving_run(&moving, "Repartition", &request);
}

const struct command repartition_command = {
    .name = "repartition",
    .summary = "Change how a table is partitioned, while serving",
    .arguments = "TABLE",
    .details = "It sets the table's cleave: tags, and waits for the rows to move. --hash and\n"
               "--placement imply --by hash.\n\n"
               "Examples:\n"
               "  cleave repartition events --by range\n"
               "  cleave repartition events --placement ring:16 --dry-run\n",
    .run = run,
};
