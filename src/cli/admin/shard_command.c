#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

#include "cli/admin/moving.h"
#include "router/site.h"
#include "shard/postgres/postgres.h"

struct shard_change {
    struct moving moving;
    const char *name;
    bool adding;
};

static bool fulfilled(const struct moving *moving, const struct json *reply,
                      const struct json *list)
{
    (void)reply;
    const struct shard_change *change = CONTAINER_OF(moving, struct shard_change, moving);
    return (json_get(json_get(list, "shards"), change->name) != NULL) == change->adding;
}

static uint64_t estimate(const struct moving *moving, const struct json *status)
{
    const struct shard_change *change = CONTAINER_OF(moving, struct shard_change, moving);
    const struct json *shards = json_get(status, "shards");
    uint64_t total = 0;
    FOR_EACH_JSON(shard, shards) {
        if (change->adding || strcmp(text_at(shard, "name"), change->name) == 0)
            total += number_at(shard, "rows");
    }
    return change->adding ? total / (json_count(shards) + 1) : total;
}

/* The router has another working directory, and must know one directory by one name. */
static enum status resolve_location(struct scope *scope, const char **location)
{
    if (postgres_is_url(*location))
        return postgres_check_url(scope, *location);
    if (strcmp(*location, LOCATION_HOME) == 0)
        return ST_OK;
    if (strstr(*location, "://") || strchr(*location, '='))
        return fail(scope, ST_INVALID, "a database is named by a URL that starts postgresql://");
    struct arena *arena = &scope->arena;
    char *path = arena_alloc(arena, PATH_MAX);
    if (!realpath(*location, path)) {
        if (!realpath(dirname(arena_printf(arena, "%s", *location)), path))
            return fail(scope, ST_INVALID, "cannot use %s: %s", *location, strerror(errno));
        path = arena_printf(arena, "%s/%s", path[1] ? path : "",
                            basename(arena_printf(arena, "%s", *location)));
    }
    *location = path;
    return ST_OK;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct shard_change change = {.moving = {.fulfilled = fulfilled, .estimate = estimate}};
    uint64_t weight = WEIGHT_ORDINARY;
    const struct command_option options[] = {
        {"weight", "N", "its share of the rows, where an ordinary shard's is 100",
         .number = &weight, .min = 1, .max = WEIGHT_MAX},
        MOVING_OPTIONS(&change.moving),
        {0},
    };
    int first = command_parse(command, options, argc, argv), count = argc - first;
    change.adding = count == 3 && strcmp(argv[first], "add") == 0;
    bool forgetting = count == 2 && strcmp(argv[first], "forget") == 0;
    if (!change.adding && !forgetting && (count != 2 || strcmp(argv[first], "drain") != 0))
        return command_misused(command, "give `add NAME LOCATION`, `drain NAME` or `forget NAME`");
    struct remote *remote = &change.moving.remote;
    struct buffer request = remote_object(remote);
    change.name = argv[first + 1];
    json_put_text(&request, "name", change.name);
    if (!change.adding)
        return moving_run(&change.moving, forgetting ? "ForgetShard" : "DrainShard", &request);
    const char *location = argv[first + 2];
    if (resolve_location(&remote->scope, &location) != ST_OK)
        return remote_finish(remote, ST_INVALID);
    json_put_text(&request, "location", location);
    json_put_unsigned(&request, "weight", weight);
    return moving_run(&change.moving, "AddShard", &request);
}

const struct command shard_command = {
    .name = "shard",
    .summary = "Add a shard, or empty one and remove it, while serving",
    .arguments = "add NAME LOCATION | drain NAME | forget NAME",
    .details =
        "LOCATION is a postgresql:// URL, an empty directory on the router's machine, or the word\n"
        "`embedded` for one more shard in the router's own data directory. Adding a shard that is\n"
        "there already changes its weight. Interrupting the command does not stop the move.\n\n"
        "`forget` removes a shard that will never answer again. It is refused if the shard has\n"
        "the only copy of any part of a table.\n\n"
        "Examples:\n"
        "  cleave shard add pg1 postgresql://cleave@db1/cleave\n"
        "  cleave shard drain s1 --dry-run\n",
    .run = run,
};
