#include <stdio.h>

#include "cli/command.h"
#include "cli/serve/engines.h"
#include "cli/serve/entry.h"
#include "router/catalog/cluster.h"
#include "runtime/event_loop.h"
#include "shard/postgres/postgres.h"

#define DEADLINE_US (10 * SECOND_US)

struct founding {
    struct node node;
    struct site site;
    enum exit_status exit_status;
};

static void found(struct task *task, void *argument)
{
    struct founding *founding = argument;
    struct router *router = router_new(&founding->node, task_loop(task));
    struct scope scope = {0};
    struct work work = work_begin(task, &scope, router);
    if (postgres_check_url(&scope, founding->site.location) != ST_OK ||
        cluster_found(&work, &founding->site, 1) != ST_OK)
        founding->exit_status = command_failed("%s", scope.error);
    arena_free(&scope.arena);
    router_free(task, router);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    bool json = false;
    const struct command_option options[] = {{"json", NULL, "print JSON", .flag = &json}, {0}};
    int first = command_parse(command, options, argc, argv);
    if (argc - first != 1 || !postgres_is_url(argv[first]))
        return command_misused(command, "give one URL that starts with postgresql://");

    struct founding founding = {.site = {1, "s1", argv[first], WEIGHT_ORDINARY, SITE_ACTIVE}};
    entry_init_node(&founding.node, engines_connector(NULL, NULL), DEADLINE_US);
    struct loop *loop = event_loop_new();
    event_loop_run_task(loop, found, &founding);
    event_loop_free(loop);
    node_destroy(&founding.node);
    if (founding.exit_status == EXIT_DONE)
        puts(json ? "{\"shard\":\"s1\"}"
                  : "Started a cluster with shard s1. `cleave serve --join URL` serves it.");
    return founding.exit_status;
}

const struct command init_command = {
    .name = "init",
    .summary = "Start a cluster in a PostgreSQL database",
    .arguments = "URL",
    .details = "The database becomes shard s1. Every router must be able to reach it by this URL.\n"
               "A password goes in ~/.pgpass or PGPASSWORD, never in the URL.\n\n"
               "Example:\n"
               "  cleave init postgresql://cleave@db1/cleave\n",
    .run = run,
};
