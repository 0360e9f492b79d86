#include "cli/admin/moving.h"

struct salting {
    struct moving moving;
    const char *index;
    bool tail;
    bool new_rows;
    bool all;
};

static enum exit_status ask(const struct command *command, const char *operation,
                            struct salting *salting, char **arguments, int count)
{
    if (count < 1 || (count < 2 && !salting->tail && !salting->all))
        return command_misused(command, "name a table and the values of a partition key");
    if (salting->all && (count > 1 || salting->tail))
        return command_misused(command, "--all takes a table and nothing else");
    if (salting->new_rows && salting->tail)
        return command_misused(command, "--new-rows is for a partition key, not a tail");
    salting->moving.table = arguments[0];
    struct buffer request = remote_object(&salting->moving.remote);
    json_put_text(&request, "table", arguments[0]);
    if (salting->index)
        json_put_text(&request, "index", salting->index);
    remote_put_key(&request, arguments + 1, count - 1);
    json_put_boolean(&request, "tail", salting->tail);
    json_put_boolean(&request, "new_rows", salting->new_rows);
    json_put_boolean(&request, "all", salting->all);
    return moving_run(&salting->moving, operation, &request);
}

static enum exit_status salt(const struct command *command, int argc, char **argv)
{
    struct salting salting = {0};
    const struct command_option options[] = {
        {"new-rows", NULL, "start at the key's greatest row, and leave the older ones in place",
         .flag = &salting.new_rows},
        {"tail", NULL, "salt a range table from KEY on, or else from its greatest key",
         .flag = &salting.tail},
        {"index", "NAME", "KEY is of this index, not of the table", .text = &salting.index},
        MOVING_OPTIONS(&salting.moving),
        {0},
    };
    int first = command_parse(command, options, argc, argv);
    return ask(command, "Salt", &salting, argv + first, argc - first);
}

static enum exit_status unsalt(const struct command *command, int argc, char **argv)
{
    struct salting salting = {0};
    const struct command_option options[] = {
        {"tail", NULL, "gather a range table from KEY on, or else its salted tail",
         .flag = &salting.tail},
        {"all", NULL, "remove every salt of the table", .flag = &salting.all},
        {"index", "NAME", "KEY is of this index, not of the table", .text = &salting.index},
        MOVING_OPTIONS(&salting.moving),
        {0},
    };
    int first = command_parse(command, options, argc, argv);
    return ask(command, "Unsalt", &salting, argv + first, argc - first);
}

const struct command salt_command = {
    .name = "salt",
    .summary = "Spread one partition key's rows over every shard",
    .arguments = "TABLE KEY...",
    .details = "Clients see no change: a point read asks one shard, and a query merges several.\n"
               "The salt stays until `cleave unsalt`. Give binary values in base64.\n\n"
               "Examples:\n"
               "  cleave salt feed celebrity\n"
               "  cleave salt readings --tail\n",
    .run = salt,
};

const struct command unsalt_command = {
    .name = "unsalt",
    .summary = "Gather a salted partition key's rows again",
    .arguments = "TABLE KEY...",
    .details = "A key that is still hot is salted again within seconds, unless `cleave hot --off`\n"
               "has been run.\n\n"
               "Examples:\n"
               "  cleave unsalt feed celebrity\n"
               "  cleave unsalt feed --all --dry-run\n",
    .run = unsalt,
};
