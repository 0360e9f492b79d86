#include <sys/resource.h>

#include "base/size.h"
#include "cleave/placement.h"
#include "cli/command.h"
#include "cli/serve/server.h"
#include "shard/postgres/postgres.h"

enum {
    THREADS_MAX = 256,
    DEADLINE_MS = 10000,
    DEADLINE_MS_MAX = 600000
};

struct serve_flags {
    const char *data;
    bool memory;
    const char *join;
    uint64_t shards;
    const char *listen;
    uint64_t threads;
    uint64_t max_memory;
    uint64_t deadline_ms;
};

static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static enum status open_home(struct scope *scope, const struct serve_flags *flags,
                             struct server_options *options)
{
    if (flags->join)
        return postgres_check_url(scope, flags->join);
    if (!flags->memory)
        return store_open_directory(scope, flags->data ? flags->data : "./cleave-data",
                                    options->budget, true, &options->home);
    options->home = store_open_memory(flags->max_memory);
    return ST_OK;
}

static enum status serve(struct scope *scope, const struct serve_flags *flags,
                         const struct listener *listener)
{
    struct server_options options = {
        .budget = store_budget_new(flags->max_memory),
        .shard_count = flags->shards ? flags->shards : 1,
        .join = flags->join,
        .thread_count = flags->threads,
        .deadline_us = flags->deadline_ms * MILLISECOND_US,
    };
    allow_many_files();
    enum status status = open_home(scope, flags, &options);
    if (status == ST_OK)
        status = server_run(scope, &options, listener);
    if (options.home)
        store_close(options.home);
    store_budget_free(options.budget);
    return status;
}

static enum exit_status listen_and_serve(const struct command *command, struct scope *scope,
                                         const struct serve_flags *flags)
{
    struct listener listener;
    enum status status = listener_open(scope, flags->listen, &listener);
    if (status == ST_INVALID)
        return command_misused(command, "%s", scope->error);
    if (status == ST_OK && !listener.loopback)
        return command_misused(command, "%s is not a loopback address", flags->listen);
    if (status == ST_OK)
        status = serve(scope, flags, &listener);
    return status == ST_OK ? EXIT_DONE : command_failed("%s", scope->error);
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct serve_flags flags = {
        .listen = "127.0.0.1:8000",
        .threads = LEAST(uv_available_parallelism(), THREADS_MAX),
        .max_memory = 512 * MIB,
        .deadline_ms = DEADLINE_MS,
    };
    const struct command_option options[] = {
        {"data", "DIR", "keep the shards in this directory (./cleave-data)", .text = &flags.data},
        {"memory", NULL, "keep them in memory, and lose them at exit", .flag = &flags.memory},
        {"join", "URL", "join the cluster of this PostgreSQL shard", .text = &flags.join},
        {"shards", "N", "how many shards a new directory gets (1)", .number = &flags.shards, 0, 1,
         CLEAVE_SHARDS_MAX},
        {"listen", "HOST:PORT", "where to listen (127.0.0.1:8000); port 0 picks a free one",
         .text = &flags.listen},
        {"threads", "N", "threads that serve requests (one for each core)",
         .number = &flags.threads, 0, 1, THREADS_MAX},
        {"max-memory", "SIZE", "for caches and write buffers, or the data of --memory (512M)",
         .size = &flags.max_memory, 16 * MIB, 16384 * GIB},
        {"deadline-ms", "N", "how long a request may wait for shards (10000)",
         .number = &flags.deadline_ms, 0, 100, DEADLINE_MS_MAX},
        {0},
    };
    command_parse(command, options, argc, argv);
    if ((flags.data != NULL) + flags.memory + (flags.join != NULL) > 1)
        return command_misused(command, "give only one of --data, --memory and --join");
    if (flags.join && flags.shards)
        return command_misused(command, "--shards is for a new directory, not for --join");
    struct scope scope = {0};
    enum exit_status status = listen_and_serve(command, &scope, &flags);
    arena_free(&scope.arena);
    return status;
}

const struct command serve_command = {
    .name = "serve",
    .summary = "Serve the DynamoDB API",
    .details =
        "Prints `listening on http://HOST:PORT` once it is ready. SIGTERM or Ctrl-C finishes\n"
        "the requests in flight, and stops it.\n\n"
        "Examples:\n"
        "  cleave serve --shards 4\n"
        "  cleave serve --memory --listen 127.0.0.1:0\n"
        "  cleave serve --join postgresql://cleave@db1/cleave\n",
    .run = run,
};
