#include "cli/admin/moving.h"

static enum status show(struct remote *remote, const char *operation, const struct buffer *request)
{
    const struct json *list;
    TRY(remote_call(remote, operation, request, &list));
    if (remote->json)
        remote_print_tree(remote, list);
    else
        moving_print_list(list);
    return ST_OK;
}

static bool read_rate(const char *text, uint64_t *out)
{
    *out = 0;
    return strcmp(text, "off") == 0 || bytes_to_number(bytes_of(text), UINT32_MAX, out);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    enum {
        LIST,
        PAUSE,
        RESUME,
        CANCEL,
        THROTTLE
    };
    static const char *const actions[] = {"list", "pause", "resume", "cancel", "throttle"};
    struct moving moving = {0};
    struct remote *remote = &moving.remote;
    const struct command_option options[] = {
        REMOTE_OPTIONS(remote),
        {"detach", NULL, "with cancel, do not wait for rows to move back", .flag = &moving.detach},
        {0},
    };
    int first = command_parse(command, options, argc, argv);
    int action = first < argc ? bytes_index(bytes_of(argv[first]), actions, COUNT_OF(actions)) : -1;
    uint64_t rate = 0;
    if (action < 0 || argc - first != (action == THROTTLE ? 2 : 1))
        return command_misused(command, "give %s", command->arguments);
    if (action == THROTTLE && !read_rate(argv[first + 1], &rate))
        return command_misused(command, "throttle takes a number of rows a second, or off");

    struct buffer request = remote_object(remote);
    if (action == CANCEL)
        return moving_run(&moving, "CancelMoves", &request);
    if (action == THROTTLE)
        json_put_unsigned(&request, "throttle", rate);
    else if (action != LIST)
        json_put_boolean(&request, "paused", action == PAUSE);
    return remote_finish(remote,
                         show(remote, action == LIST ? "ListMoves" : "ControlMoves", &request));
}

const struct command move_command = {
    .name = "move",
    .summary = "Show and control the moves of rows between shards",
    .arguments = "list | pause | resume | cancel | throttle ROWS_A_SECOND",
    .details = "A pause and a throttle hold for all moves until they are lifted; `throttle off`\n"
               "lifts the limit. `cancel` undoes every unfinished `shard add`, `shard drain` and\n"
               "`repartition`, ends a pause, and moves rows back as needed.\n\n"
               "Example:\n"
               "  cleave move throttle 20000\n",
    .run = run,
};
