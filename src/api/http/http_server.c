/* http_server.c - takes each request from its first header to the last byte of its response.
 *
 *   RECEIVING -> RUNNING -> HELD -> SUSPENDED        (pump.h explains the last two)
 *       '-----------'---------'---------'-----> ANSWERED
 *
 * An exchange is freed once its task has ended and libmicrohttpd has let go, in either order.
 */
#include "api/http/http_server.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/http/pump.h"
#include "api/http/response.h"
#include "api/http/routes.h"
#include "base/memory.h"

enum {
    CONNECTIONS_MAX = 16384,
    /* For the headers, and the body a piece at a time. It is cleared after every request. */
    CONNECTION_MEMORY = 16 * 1024,
    IDLE_TIMEOUT_S = 300,
    HOLD_US = 10000,
    BODIES_SIZE_MAX = 8 * HTTP_BODY_SIZE_MAX, /* of all requests in flight */
    /* A refused body is read to its end, up to this size: a client that is cut off while it sends
     * reports a broken connection, and not the reason. */
    DISCARDED_SIZE_MAX = 4 * HTTP_BODY_SIZE_MAX,
    CLOSE_PATIENCE_US = 2000000, /* for clients to read their last responses */
};

struct http_server {
    struct pump pump;
    struct router *router;
    size_t bodies_size;
    size_t task_count;
    size_t unsent_count; /* of responses that are ready */
    bool closing;
};

enum phase {
    RECEIVING,
    RUNNING,
    HELD,
    SUSPENDED,
    ANSWERED,
};

/* Lives in its own scope. */
struct exchange {
    struct scope scope;
    struct http_server *server;
    struct MHD_Connection *connection; /* NULL once libmicrohttpd has let go */
    enum phase phase;
    uint64_t held_since_us;
    uint64_t received_size;
    struct buffer body;
    struct http_request request;
    struct http_response response; /* while RECEIVING, set only to refuse the request */
};

static void exchange_free(struct exchange *exchange)
{
    exchange->server->bodies_size -= exchange->body.size;
    arena_free(&exchange->scope.arena);
}

static void set_phase(struct exchange *exchange, enum phase phase)
{
    struct http_server *server = exchange->server;
    server->pump.held += (phase == HELD) - (exchange->phase == HELD);
    server->unsent_count += (phase == ANSWERED) - (exchange->phase == ANSWERED);
    exchange->phase = phase;
}

static void refuse_oversized(struct exchange *exchange)
{
    scope_explain(&exchange->scope, "The request body is larger than %d bytes", HTTP_BODY_SIZE_MAX);
    http_refuse(&exchange->response, MHD_HTTP_CONTENT_TOO_LARGE, ST_INVALID, exchange->scope.error);
}

static enum MHD_Result keep_header(void *request, enum MHD_ValueKind kind, const char *name,
                                   size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    http_request_add_header(request, (bytes_t){name, name_size}, (bytes_t){value, value_size});
    return MHD_YES;
}

static struct exchange *exchange_new(struct http_server *server, struct MHD_Connection *connection,
                                     const char *method, const char *path)
{
    struct scope scope = {0};
    struct exchange *exchange = arena_alloc(&scope.arena, sizeof *exchange);
    *exchange = (struct exchange){
        .scope = scope,
        .server = server,
        .connection = connection,
        .body.arena = &exchange->scope.arena,
        .request = {.method = bytes_of(method), .path = bytes_of(path)},
        .response.body.arena = &exchange->scope.arena,
    };
    MHD_get_connection_values_n(connection, MHD_HEADER_KIND, keep_header, &exchange->request);

    uint64_t size;
    if (bytes_to_number(exchange->request.content_length, UINT64_MAX, &size) &&
        size > HTTP_BODY_SIZE_MAX) {
        refuse_oversized(exchange);
        if (size > DISCARDED_SIZE_MAX || exchange->request.expect.data)
            set_phase(exchange, ANSWERED);
    }
    return exchange;
}

/* False if the connection should be dropped. */
static bool receive(struct exchange *exchange, bytes_t piece)
{
    struct http_server *server = exchange->server;
    exchange->received_size += piece.size;
    if (exchange->response.status)
        return exchange->received_size <= DISCARDED_SIZE_MAX;
    if (exchange->received_size > HTTP_BODY_SIZE_MAX) {
        refuse_oversized(exchange);
    } else if (server->bodies_size > BODIES_SIZE_MAX && exchange->body.size > CONNECTION_MEMORY) {
        http_refuse(&exchange->response, 0, ST_BUSY, "Too many large requests are in flight");
    } else {
        buffer_append(&exchange->body, piece);
        server->bodies_size += piece.size;
    }
    return true;
}

static void run_request(struct task *task, void *argument)
{
    struct exchange *exchange = argument;
    struct http_server *server = exchange->server;
    server->task_count++;
    struct work work = work_begin(task, &exchange->scope, server->router);
    routes_answer(&work, &exchange->request, &exchange->response);
    server->task_count--;

    if (!exchange->connection) {
        exchange_free(exchange);
        return;
    }
    if (exchange->phase == SUSPENDED)
        MHD_resume_connection(exchange->connection);
    if (exchange->phase != RUNNING)
        pump_wake(&server->pump);
    set_phase(exchange, ANSWERED);
}

static void start(struct exchange *exchange)
{
    struct http_server *server = exchange->server;
    struct http_request *request = &exchange->request;
    request->body = buffer_bytes(&exchange->body);
    /* The headers go with the connection, which may close while the task waits. */
    if (request->host.data)
        request->host = arena_copy(&exchange->scope.arena, request->host);

    set_phase(exchange, RUNNING);
    if (exchange->response.status) {
        set_phase(exchange, ANSWERED);
    } else if (server->closing) {
        http_refuse(&exchange->response, 0, ST_UNAVAILABLE, "The router is shutting down");
        set_phase(exchange, ANSWERED);
    } else if (!task_start(server->pump.loop, run_request, exchange)) {
        http_refuse(&exchange->response, 0, ST_BUSY, "Too many requests are in flight");
        set_phase(exchange, ANSWERED);
    } else if (exchange->phase == RUNNING) {
        exchange->held_since_us = server->pump.now_us;
        set_phase(exchange, HELD);
    }
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **slot)
{
    (void)version;
    struct http_server *server = context;
    struct exchange *exchange = *slot;
    if (exchange && exchange->phase == HELD) {
        if (server->pump.now_us - exchange->held_since_us > HOLD_US) {
            set_phase(exchange, SUSPENDED);
            MHD_suspend_connection(connection);
        }
        return MHD_YES;
    }

    server->pump.progressed = true;
    if (!exchange) {
        *slot = exchange = exchange_new(server, connection, method, path);
    } else if (*upload_size > 0) {
        bytes_t piece = {upload, *upload_size};
        *upload_size = 0;
        return receive(exchange, piece) ? MHD_YES : MHD_NO;
    } else if (exchange->phase == RECEIVING) {
        start(exchange);
    }
    if (exchange->phase != ANSWERED)
        return MHD_YES;
    return response_queue(connection, &exchange->response, loop_random(server->pump.loop));
}

static void on_completed(void *context, struct MHD_Connection *connection, void **slot,
                         enum MHD_RequestTerminationCode reason)
{
    (void)connection, (void)reason;
    struct http_server *server = context;
    struct exchange *exchange = *slot;
    server->pump.progressed = true;
    if (!exchange)
        return;
    *slot = NULL;
    bool task_running = exchange->phase == HELD;
    set_phase(exchange, RUNNING);
    exchange->connection = NULL;
    if (!task_running)
        exchange_free(exchange);
}

struct http_server *http_server_new(struct loop *loop, struct router *router)
{
    struct http_server *server = must_calloc(1, sizeof *server);
    server->router = router;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_CONNECTION_LIMIT, CONNECTIONS_MAX, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0,
                         NULL, NULL, on_request, server, MHD_OPTION_NOTIFY_COMPLETED, on_completed,
                         server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!daemon) {
        perror("cleave: cannot start the HTTP server");
        exit(EXIT_FAILURE);
    }
    pump_start(&server->pump, loop, daemon);
    return server;
}

void http_server_adopt(struct http_server *server, int socket, const struct sockaddr *peer,
                       socklen_t peer_size)
{
    /* At the limit of connections, this closes the socket. */
    MHD_add_connection(server->pump.daemon, socket, peer, peer_size);
}

void http_server_close(struct task *task, struct http_server *server)
{
    struct loop *loop = server->pump.loop;
    server->closing = true;
    while (server->task_count > 0)
        task_sleep(task, MILLISECOND_US);
    uint64_t deadline_us = loop_now_us(loop) + CLOSE_PATIENCE_US;
    while (server->unsent_count > 0 && loop_now_us(loop) < deadline_us)
        task_sleep(task, MILLISECOND_US);
    pump_stop(task, &server->pump);
    free(server);
}
