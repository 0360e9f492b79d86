#include "cli/serve/server.h"

#include <stdio.h>
#include <unistd.h>

#include "cli/serve/engines.h"
#include "cli/serve/entry.h"
#include "cli/serve/worker.h"
#include "jobs/jobs.h"

static const int stop_signals[] = {SIGTERM, SIGINT};

struct server {
    const struct server_options *options;
    struct scope *scope;
    enum status status;
    struct listener listener;
    struct node node;
    struct loop *loop;
    struct router *router;
    struct jobs *jobs;
    struct metrics *metrics; /* so that the jobs' calls are counted */
    struct worker **workers;
    size_t accepted;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    uv_signal_t reload_signal;
    bool had_terminal;
};

static void enter(struct task *task, void *argument)
{
    struct server *server = argument;
    const struct server_options *options = server->options;
    struct scope scope = {0};
    struct work outer = work_begin(task, server->scope, server->router);
    struct work work = work_within(&outer, &scope);
    enum status status = options->home ? entry_from_home(&work, options->home, options->shard_count)
                                       : entry_by_url(&work, options->join);
    server->status = work_return(&outer, &work, status);
}

static void leave(struct task *task, void *argument)
{
    struct server *server = argument;
    if (server->jobs)
        jobs_stop(task, server->jobs);
    if (server->metrics)
        metrics_leave(task, server->metrics);
    router_free(task, server->router);
}

static void hand_out(struct listener *listener, const struct peer *peer)
{
    struct server *server = CONTAINER_OF(listener, struct server, listener);
    worker_adopt(server->workers[server->accepted++ % server->options->thread_count], peer);
}

static void on_stop_signal(uv_signal_t *handle, int number)
{
    (void)number;
    event_loop_stop(handle->data);
}

static void on_reload_signal(uv_signal_t *handle, int number)
{
    (void)number;
    struct server *server = CONTAINER_OF(handle, struct server, reload_signal);
    /* The signal's other meaning. Left running, the server would keep its port and its data. */
    if (server->had_terminal && !isatty(STDERR_FILENO)) {
        event_loop_stop(server->loop);
        return;
    }
    struct scope scope = {0};
    if (vault_reload(&scope, server->options->service->vault) == ST_OK)
        node_log(&server->node, "reloaded any keys and certificate");
    else
        node_log(&server->node, "kept the old keys and certificate: %s", scope.error);
    arena_free(&scope.arena);
}

static void serve(struct server *server)
{
    size_t count = server->options->thread_count;
    server->workers = ARENA_NEW(&server->scope->arena, struct worker *, count);
    for (size_t i = 0; i < count; i++)
        server->workers[i] = worker_start(server->router, server->options->service);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_init(event_loop_uv(server->loop), &server->signals[i]);
        server->signals[i].data = server->loop;
        uv_signal_start(&server->signals[i], on_stop_signal, stop_signals[i]);
    }
    server->had_terminal = isatty(STDERR_FILENO);
    uv_signal_init(event_loop_uv(server->loop), &server->reload_signal);
    uv_signal_start(&server->reload_signal, on_reload_signal, SIGHUP);
    server->metrics = metrics_join(server->options->service->registry, server->router);
    router_start(server->router);
    server->jobs = jobs_start(server->router, &job_limits_default);
    server->listener.accepted = hand_out;
    listener_start(&server->listener, server->loop);
    printf("listening on %s://%s\n", server->options->tls ? "https" : "http",
           server->listener.authority);
    fflush(stdout);

    event_loop_run(server->loop);

    listener_stop(&server->listener);
    /* A second signal now ends the process at once. */
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_close((uv_handle_t *)&server->signals[i], NULL);
    uv_close((uv_handle_t *)&server->reload_signal, NULL);
    signal(SIGHUP, SIG_IGN);
    for (size_t i = 0; i < count; i++)
        worker_stop(server->workers[i]);
}

enum status server_run(struct scope *scope, const struct server_options *options,
                       const struct listener *listener)
{
    struct server server = {options, scope, .listener = *listener, .loop = event_loop_new()};
    entry_init_node(&server.node, engines_connector(options->home, options->budget),
                    options->deadline_us);
    server.router = router_new(&server.node, server.loop);
    event_loop_run_task(server.loop, enter, &server);
    if (server.status == ST_OK)
        serve(&server);
    event_loop_run_task(server.loop, leave, &server);
    for (size_t i = 0; server.workers && i < options->thread_count; i++)
        worker_join(server.workers[i]);
    event_loop_free(server.loop);
    node_destroy(&server.node);
    return server.status;
}
