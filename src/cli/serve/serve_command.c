#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "api/http/connections.h"
#include "base/size.h"
#include "base/text.h"
#include "cleave/placement.h"
#include "cli/command.h"
#include "cli/serve/server.h"
#include "shard/postgres/postgres.h"

enum {
    THREADS_MAX = 256,
    DEADLINE_MS = 10000,
    DEADLINE_MS_MAX = 600000,
    CONNECTIONS = 16384,
    CONNECTIONS_MAX = 1000000,
    REQUESTS = 1024,
    REQUESTS_MAX = TASKS_MAX - 96, /* a loop has tasks of its own too */
    IDLE_S = 120,
    IDLE_S_MAX = 86400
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
    struct vault_files files;
    const char *allow_origin;
    bool log_requests;
    uint64_t max_connections;
    uint64_t max_requests;
    uint64_t max_buffers;
    uint64_t idle_s;
};

/* Connections must never take the descriptors that shards need, so a quarter is kept from them. */
static size_t allow_connections(uint64_t wanted)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return wanted;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    uint64_t room = GREATEST(limit.rlim_max - limit.rlim_max / 4, 2 * SURPLUS_CONNECTIONS_MAX);
    return LEAST(wanted, room - SURPLUS_CONNECTIONS_MAX);
}

static void warn_if_public(const char *path)
{
    struct stat file;
    if (path && stat(path, &file) == 0 && (file.st_mode & (S_IROTH | S_IWOTH)))
        fprintf(stderr, "cleave: warning: %s is open to every user (chmod o-rw closes it)\n", path);
}

static enum status open_service(struct scope *scope, const struct serve_flags *flags,
                                struct http_service **out)
{
    struct http_service *service = *out = ARENA_NEW(&scope->arena, struct http_service, 1);
    service->registry = metrics_registry_new(&scope->arena);
    service->allowed_origins = flags->allow_origin;
    service->log_requests = flags->log_requests;
    service->connections_max = allow_connections(flags->max_connections);
    service->requests_max = flags->max_requests;
    service->buffers_max = flags->max_buffers;
    service->idle_us = flags->idle_s * SECOND_US;
    return vault_open(scope, flags->files, &service->vault);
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
    struct http_service *service;
    TRY(open_service(scope, flags, &service));
    struct server_options options = {
        .service = service,
        .tls = flags->files.certificate != NULL,
        .budget = store_budget_new(flags->max_memory),
        .shard_count = flags->shards ? flags->shards : 1,
        .join = flags->join,
        .thread_count = flags->threads,
        .deadline_us = flags->deadline_ms * MILLISECOND_US,
    };
    enum status status = open_home(scope, flags, &options);
    if (status == ST_OK) {
        warn_if_public(flags->files.keys);
        warn_if_public(flags->files.private_key);
        status = server_run(scope, &options, listener);
    }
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
    if (status == ST_OK && !listener.loopback && !flags->files.keys)
        return command_misused(command, "%s is not a loopback address, so it needs --keys FILE",
                               flags->listen);
    if (status == ST_OK)
        status = serve(scope, flags, &listener);
    return status == ST_OK ? EXIT_DONE : command_failed("%s", scope->error);
}

/* Browsers send SCHEME://HOST[:PORT], so anything else would silently never match. */
static bool are_origins(bytes_t list)
{
    for (bytes_t origin; bytes_cut(&list, ',', &origin);) {
        origin = bytes_trim(origin);
        const char *slash = origin.size ? memrchr(origin.data, '/', origin.size) : NULL;
        bool whole = slash && slash - origin.data > 2 && !strncmp(slash - 2, "://", 3) &&
                     slash + 1 < origin.data + origin.size;
        if (memchr(origin.data, '*', origin.size) ? origin.size > 1 : !whole)
            return false;
    }
    return true;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct serve_flags flags = {
        .listen = "127.0.0.1:8000",
        /* The other core writes, compacts and runs the jobs. */
        .threads = LEAST(GREATEST(uv_available_parallelism() - 1, 1), THREADS_MAX),
        .max_memory = 512 * MIB,
        .deadline_ms = DEADLINE_MS,
        .max_connections = CONNECTIONS,
        .max_requests = REQUESTS,
        .max_buffers = 128 * MIB,
        .idle_s = IDLE_S,
    };
    const struct command_option options[] = {
        {"data", "DIR", "keep the shards in this directory (./cleave-data)", .text = &flags.data},
        {"memory", NULL, "keep them in memory, and lose them at exit", .flag = &flags.memory},
        {"join", "URL", "join the cluster of this PostgreSQL shard", .text = &flags.join},
        {"shards", "N", "how many shards a new directory gets (1)", .number = &flags.shards, 0, 1,
         CLEAVE_SHARDS_MAX},
        {"listen", "HOST:PORT", "where to listen (127.0.0.1:8000); port 0 picks a free one",
         .text = &flags.listen},
        {"keys", "FILE", "accept only these keys; needed on any address but loopback",
         .text = &flags.files.keys},
        {"tls-cert", "FILE", "serve HTTPS with this PEM certificate and its chain",
         .text = &flags.files.certificate},
        {"tls-key", "FILE", "the certificate's PEM private key", .text = &flags.files.private_key},
        {"allow-origin", "ORIGINS",
         "web origins that may call it, separated by commas, or * (none)",
         .text = &flags.allow_origin},
        {"threads", "N", "threads that serve requests (one fewer than the cores)",
         .number = &flags.threads, 0, 1, THREADS_MAX},
        {"max-memory", "SIZE", "for caches and write buffers, or the data of --memory (512M)",
         .size = &flags.max_memory, 16 * MIB, 16384 * GIB},
        {"deadline-ms", "N", "how long a request may wait for shards (10000)",
         .number = &flags.deadline_ms, 0, 100, DEADLINE_MS_MAX},
        {"max-connections", "N", "open connections (16384)", .number = &flags.max_connections, 0, 1,
         CONNECTIONS_MAX},
        {"max-requests", "N", "requests in flight on each thread (1024)",
         .number = &flags.max_requests, 0, 1, REQUESTS_MAX},
        {"max-buffers", "SIZE", "for large requests and responses in flight (128M)",
         .size = &flags.max_buffers, 32 * MIB, 1024 * GIB},
        {"idle-seconds", "N", "how long a client may take to send, or to read (120)",
         .number = &flags.idle_s, 0, 1, IDLE_S_MAX},
        {"log-requests", NULL, "log every request, and not only denials and faults",
         .flag = &flags.log_requests},
        {0},
    };
    command_parse(command, options, argc, argv);
    if ((flags.data != NULL) + flags.memory + (flags.join != NULL) > 1)
        return command_misused(command, "give only one of --data, --memory and --join");
    if (flags.join && flags.shards)
        return command_misused(command, "--shards is for a new directory, not for --join");
    if (!flags.files.certificate != !flags.files.private_key)
        return command_misused(command, "--tls-cert and --tls-key go together");
    if (flags.allow_origin && !are_origins(bytes_of(flags.allow_origin)))
        return command_misused(
            command,
            "--allow-origin takes origins such as https://example.com, with no path, or *");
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
        "the requests in flight, and stops it. SIGHUP reads the keys and the certificate again.\n"
        "Past a limit, clients get ThrottlingException, which SDKs retry. /console is for people,\n"
        "and /metrics for Prometheus.\n\n"
        "The keys file is in the format of ~/.aws/credentials. A profile may add\n"
        "`access = read | write | admin` (write) and `tables = PATTERN, ...` (all).\n\n"
        "Examples:\n"
        "  cleave serve --shards 4\n"
        "  cleave serve --memory --listen 127.0.0.1:0\n"
        "  cleave serve --join postgresql://cleave@db1/cleave\n"
        "  cleave serve --listen 0.0.0.0:8000 --keys keys --tls-cert cert.pem --tls-key key.pem\n",
    .run = run,
};
