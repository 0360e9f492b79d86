#include <stdio.h>

#include "cli/remote.h"

static enum status locate(struct remote *remote, char **arguments, int count)
{
    struct buffer request = remote_object(remote);
    const struct json *reply;
    json_put_text(&request, "table", arguments[0]);
    remote_put_key(&request, arguments + 1, count - 1);
    TRY(remote_call(remote, "Locate", &request, &reply));
    const struct json *shards = json_get(reply, "shards");
    if (remote->json) {
        remote_print_tree(remote, reply);
        return ST_OK;
    }
    FOR_EACH_JSON(shard, shards)
        puts(json_text(shard).data);
    return ST_OK;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct remote remote = {0};
    const struct command_option options[] = {REMOTE_OPTIONS(&remote), {0}};
    int first = command_parse(command, options, argc, argv);
    if (argc - first < 2)
        return command_misused(command, "name a table and the values of a key");
    return remote_finish(&remote, locate(&remote, argv + first, argc - first));
}

const struct command locate_command = {
    .name = "locate",
    .summary = "Name the shard where an item lives",
    .arguments = "TABLE KEY...",
    .details = "Give the key's values in order, binary ones in base64. The item need not exist.\n"
               "Without the sort key, it names each shard that can hold the partition key.\n\n"
               "Example:\n"
               "  cleave locate feed user-42 2027-01-01T09:00\n",
    .run = run,
};
