#include "cli/serve/worker.h"

#include <pthread.h>
#include <stdlib.h>

#include "api/http/http_server.h"
#include "base/memory.h"

struct worker {
    pthread_t thread;
    struct loop *loop;
    struct router *router;
    struct http_service *service;
    struct http_server *server;
    struct message stop;
};

struct arrival {
    struct message message;
    struct worker *worker;
    struct peer peer;
};

static void wind_down(struct task *task, void *argument)
{
    struct worker *worker = argument;
    http_server_close(task, worker->server);
    router_free(task, worker->router);
}

static void *run(void *argument)
{
    struct worker *worker = argument;
    worker->server = http_server_new(worker->service, worker->router);
    router_start(worker->router);
    event_loop_run(worker->loop);
    event_loop_run_task(worker->loop, wind_down, worker);
    event_loop_free(worker->loop);
    return NULL;
}

static void stop(struct message *message)
{
    event_loop_stop(CONTAINER_OF(message, struct worker, stop)->loop);
}

struct worker *worker_start(const struct router *joined, struct http_service *service)
{
    struct worker *worker = must_calloc(1, sizeof *worker);
    worker->loop = event_loop_new();
    worker->router = router_new(joined->node, worker->loop);
    worker->service = service;
    worker->stop.deliver = stop;
    router_copy(worker->router, joined);
    if (pthread_create(&worker->thread, NULL, run, worker) != 0)
        abort();
    return worker;
}

static void arrive(struct message *message)
{
    struct arrival *arrival = CONTAINER_OF(message, struct arrival, message);
    http_server_adopt(arrival->worker->server, arrival->peer.socket,
                      (struct sockaddr *)&arrival->peer.address, arrival->peer.address_size);
    free(arrival);
}

void worker_adopt(struct worker *worker, const struct peer *peer)
{
    struct arrival *arrival = must_malloc(sizeof *arrival);
    *arrival = (struct arrival){{.deliver = arrive}, worker, *peer};
    loop_post(worker->loop, &arrival->message);
}

void worker_stop(struct worker *worker)
{
    loop_post(worker->loop, &worker->stop);
}

void worker_join(struct worker *worker)
{
    pthread_join(worker->thread, NULL);
    free(worker);
}
